"""What the manifests say, and whether a real Kubernetes API server accepts it."""

import copy
import ssl
import subprocess
from contextlib import suppress
from importlib.metadata import distribution

import httpx
import pytest

from benchmarks.rig.processes import LOOPBACK, PATIENCE_SECONDS, Process, free_port, program
from picmesh.discovery import GROUP, describe_enabled
from picmesh.settings import Settings
from picmesh.v1.service_pb2 import Field
from tests.mesh import manifests
from tests.mesh.manifests import of_kind

BUILT_IN = distribution("picmesh").entry_points.select(group=GROUP).names
ADMIN = "the-administrator"


@pytest.fixture(scope="module")
def objects(tmp_path_factory):
    return manifests.kubernetes(tmp_path_factory.mktemp("k8s"))


def answers_queries(description):
    filters = any(field.kind == Field.KIND_INTERPRETED for field in description.fields)
    return filters or description.interprets or description.takes_marks or description.takes_parts


def test_every_built_in_service_is_in_both_manifests(objects, tmp_path):
    composed = manifests.compose(tmp_path)
    deployed = of_kind(objects, "Deployment").keys() - {"api", "combiner", "indexer"}
    assert BUILT_IN <= deployed == composed.keys() - {"gateway", "nats"}
    for name in deployed:
        assert composed[name]["command"] == [name]
        assert {"ports", "container_name"}.isdisjoint(composed[name]), "or --scale would fail"
        template = objects["Deployment", name]["spec"]["template"]
        assert template["metadata"]["labels"]["app.kubernetes.io/name"] == name
        (container,) = template["spec"]["containers"]
        assert {"readinessProbe", "livenessProbe"} <= container.keys()
        assert container["resources"]["limits"]["memory"]
        assert "gateway" not in str(container["envFrom"]), "a service never sees the catalog"


def test_keda_scales_every_queue_and_keeps_a_replica_of_what_is_called(objects, tmp_path):
    scaled = {name: each["spec"] for name, each in of_kind(objects, "ScaledObject").items()}
    for name, spec in scaled.items():
        assert spec["scaleTargetRef"]["name"] == spec["triggers"][0]["metadata"]["consumer"] == name
        assert ("Deployment", name) in objects
    for name, description in describe_enabled(
        Settings(library=tmp_path, services=BUILT_IN)
    ).items():
        assert (name in scaled) != description.crawls
        if answers_queries(description) or description.gives_preview:
            assert scaled[name]["minReplicaCount"] == 1, name


@pytest.fixture
def kubernetes(tmp_path):
    """An API server with no nodes: it checks and stores objects, and runs nothing."""
    store, peer, port = (free_port() for _ in range(3))
    store_url, peer_url = (f"http://{LOOPBACK}:{number}" for number in (store, peer))
    key, tokens = tmp_path / "accounts.key", tmp_path / "tokens.csv"
    subprocess.run(["openssl", "genrsa", "-out", key], check=True, capture_output=True)
    tokens.write_text(f"{ADMIN},admin,1,system:masters\n")
    etcd = f"""--data-dir={tmp_path}/etcd --unsafe-no-fsync --listen-client-urls={store_url}
        --advertise-client-urls={store_url} --listen-peer-urls={peer_url}"""
    api = f"""--etcd-servers={store_url} --bind-address={LOOPBACK} --secure-port={port}
        --advertise-address={LOOPBACK} --endpoint-reconciler-type=none --cert-dir={tmp_path}
        --token-auth-file={tokens} --authorization-mode=RBAC --service-cluster-ip-range=10.0.0.0/24
        --service-account-issuer=test --service-account-key-file={key}
        --service-account-signing-key-file={key}"""
    with (
        Process([program("etcd"), *etcd.split()], tmp_path / "etcd.log"),
        Process([program("kube-apiserver"), *api.split()], tmp_path / "api.log") as server,
    ):
        server.expect((tmp_path / "apiserver.key").exists, "it had made its certificate")
        with httpx.Client(
            base_url=f"https://{LOOPBACK}:{port}",
            headers={"authorization": f"Bearer {ADMIN}"},
            verify=ssl.create_default_context(cafile=tmp_path / "apiserver.crt"),
            timeout=PATIENCE_SECONDS,
            trust_env=False,
        ) as client:

            def ready():
                with suppress(httpx.TransportError):
                    return client.get("/readyz").is_success

            server.expect(ready, "it was ready")
            yield client


def create(kubernetes, body):
    version, namespace = body["apiVersion"], body["metadata"].get("namespace")
    group = f"/apis/{version}" if "/" in version else "/api/v1"
    offered = kubernetes.get(group).json()["resources"]
    plural = next(each["name"] for each in offered if each["kind"] == body["kind"])
    path = f"{group}/namespaces/{namespace}/{plural}" if namespace else f"{group}/{plural}"
    return kubernetes.post(path, json=body, params={"fieldValidation": "Strict"})


def test_an_api_server_accepts_them_under_the_restricted_pod_security_standard(objects, kubernetes):
    for (kind, name), body in objects.items():
        if kind != "ScaledObject":  # KEDA's definition of it is not installed
            response = create(kubernetes, body)
            assert (response.status_code, response.headers.get("warning")) == (201, None), name

    # The server would have objected to a typing error, or to a pod that may run as root.
    careless = copy.deepcopy(objects["Deployment", "decoder"])
    careless["metadata"]["name"] = "careless"
    security = careless["spec"]["template"]["spec"]["securityContext"]
    security["runAsNonroot"] = security.pop("runAsNonRoot")
    assert create(kubernetes, careless).status_code == 400
    del security["runAsNonroot"]
    assert "runAsNonRoot" in create(kubernetes, careless).headers["warning"]
