"""The pods of k8s/, each on a host of its own. They share only gRPC, NATS, PostgreSQL and S3."""

import base64
import copy
import re
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import grpc
import httpx
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from benchmarks.rig import servers
from benchmarks.rig.clients import Api, Bus, picture
from benchmarks.rig.processes import Process, wait_for
from picmesh.v1.service_pb2 import DescribeRequest
from picmesh.v1.service_pb2_grpc import AnalyzerStub
from tests.mesh import manifests
from tests.mesh.hosts import HUB, Container, Network, needs_root
from tests.mesh.manifests import READ_TOKEN, SECRET, WRITE_TOKEN

pytestmark = needs_root

NAME = "app.kubernetes.io/name"
DIRECT = [("grpc.enable_http_proxy", 0)]


@dataclass
class Pod:
    process: Process
    container: dict

    def passes(self, probe):
        """As a kubelet would find."""
        how, address = self.container[probe], self.process.address
        ports = {port["name"]: port["containerPort"] for port in self.container["ports"]}
        try:
            if get := how.get("httpGet"):
                url = f"http://{address}:{ports[get['port']]}{get['path']}"
                return httpx.get(url, trust_env=False, verify=False).is_success
            with grpc.insecure_channel(f"{address}:{how['grpc']['port']}", DIRECT) as channel:
                request = health_pb2.HealthCheckRequest(service=how["grpc"].get("service"))
                answer = health_pb2_grpc.HealthStub(channel).Check(request)
                return answer.status == answer.SERVING
        except (httpx.TransportError, grpc.RpcError):
            return False


def variables_of(container, labels, objects):
    def secret(name):
        data = objects["Secret", name]["data"]
        return {key: base64.b64decode(value).decode() for key, value in data.items()}

    variables = {}
    for source in container.get("envFrom", ()):
        ((kind, named),) = source.items()
        name = named["name"]
        variables |= secret(name) if kind == "secretRef" else objects["ConfigMap", name]["data"]
    for entry in container["env"]:
        match entry.get("valueFrom"):
            case {"secretKeyRef": {"name": name, "key": key}}:
                variables[entry["name"]] = secret(name)[key]
            case {"fieldRef": {"fieldPath": path}}:
                variables[entry["name"]] = labels[path.split("'")[1]]
            case None:
                variables[entry["name"]] = expand(entry["value"], variables)
    return variables


def expand(text, variables):
    return re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], text)


def start(network, objects, template, name, **changed):
    (container,) = template["spec"]["containers"]
    entry_point, variables = manifests.image()
    variables |= variables_of(container, template["metadata"]["labels"], objects) | changed
    command = [*container.get("command", entry_point), *container.get("args", ())]
    host = Container([expand(word, variables) for word in command], variables)
    sources = {volume["name"]: volume for volume in template["spec"]["volumes"]}
    for mount in container["volumeMounts"]:
        folder = host.volumes[mount["mountPath"]] = network.volume(f"{name}-{mount['name']}")
        if config := sources.get(mount["name"], {}).get("configMap"):
            for file, content in objects["ConfigMap", config["name"]]["data"].items():
                (folder / file).write_text(content)
    return Pod(network.run(name, host), container)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    with Network(tmp_path_factory.mktemp("hosts")) as network:
        yield network


@pytest.fixture(scope="module")
def objects(network):
    with servers.postgres(HUB) as postgres, servers.bucket(network.folder, HUB) as bucket:
        url = postgres.new_database()
        yield manifests.kubernetes(network.folder, PICMESH_CATALOG_URL=url, **bucket.variables)


@pytest.fixture(scope="module")
def pods(network, objects):
    templates = {
        name: workload["spec"]["template"]
        for (kind, name), workload in objects.items()
        if kind in ("Deployment", "StatefulSet")
    }
    templates["second-api"] = templates["api"]
    # A light encoder, in the embedder's place.
    templates["palette"] = copy.deepcopy(templates["embedder"])
    templates["palette"]["metadata"]["labels"][NAME] = "palette"
    pods = {
        name: start(network, objects, templates[name], name, PICMESH_SERVICES="decoder,palette")
        for name in ("nats", "api", "second-api", "combiner", "indexer", "decoder", "palette")
    }
    for name, pod in pods.items():
        pod.process.expect(lambda pod=pod: pod.passes("readinessProbe"), f"{name} was ready")
    return pods


def client(pod, token):
    return Api(f"http://{pod.process.address}:8377", token)


def test_two_gateways_ingest_and_answer_with_no_disk_in_common(network, pods):
    assert all(pod.passes("livenessProbe") for pod in pods.values())
    bus = Bus(f"nats://{SECRET}@{pods['nats'].process.address}:4222")
    with (
        client(pods["api"], WRITE_TOKEN) as first,
        client(pods["second-api"], WRITE_TOKEN) as second,
    ):
        red = first.upload(picture(1, "red"), caption="A brick")
        green = second.upload(picture(2, "green"), caption="A leaf")
        content = base64.b64encode(picture(3, "blue")).decode()
        blue = bus.ingest({"key": "sky", "content": content})["id"]
        assert bus.await_event("sky", "indexed")["id"] == blue
        assert first.settled()["images"] == 3

        for api in (first, second):
            assert (api.found("brick"), api.found("green")) == ({red}, {green})
            similar = api.post("/search", files={"file": picture(4, "navy")}).json()
            assert similar["hits"][0]["id"] == blue
            assert api.get(f"/images/{red}/original").content == picture(1, "red")
            assert api.get(f"/images/{green}/preview").is_success
    assert f"service=decoder image={red} " in pods["decoder"].process.log
    written = [file for file in network.folder.glob("volumes/*/**/*") if file.is_file()]
    assert [file for file in written if "nats" not in str(file) and file.stat().st_size] == []


def test_without_a_token_nothing_is_read_or_written(pods):
    with client(pods["api"], READ_TOKEN) as reader:
        described = reader.get(f"{reader.url}/openapi.json").json()["paths"]
        routes = [(method, path) for path in described for method in described[path]]
        routes += [("get", page) for page in ("/", "/docs", "/openapi.json", "/images/{image_id}")]
        routes = [(m, p.replace("{image_id}", "0" * 64)) for m, p in routes]
        writes = [(m, p) for m, p in routes if m != "get" and not re.search("/search|/export/", p)]
        assert len(writes) >= 4
        for method, path in writes:
            assert reader.request(method, reader.url + path).status_code == 403, path
    for token in (None, "not the right token"):
        with client(pods["api"], token) as stranger:
            for method, path in routes:
                # Claiming to be local does not help.
                local = {"host": "localhost", "x-forwarded-for": "127.0.0.1"}
                code = stranger.request(method, stranger.url + path, headers=local).status_code
                assert code == (200 if path in ("/healthz", "/readyz") else 401), path
    for role in ("combiner", "indexer"):
        with client(pods[role], None) as stranger, client(pods[role], READ_TOKEN) as reader:
            assert [api.get("/status").status_code for api in (stranger, reader)] == [401, 200]
            assert reader.get("/search").status_code == 404, "only the api role searches"


def test_without_the_secret_the_bus_and_the_services_are_closed(pods):
    with socket.create_connection((pods["nats"].process.address, 4222)) as link:
        link.sendall(b"CONNECT {}\r\nSUB picmesh.> 1\r\n")
        assert b"-ERR 'Authorization Violation'" in link.makefile("rb").read()
    with grpc.insecure_channel(f"{pods['decoder'].process.address}:50051", DIRECT) as channel:
        call = AnalyzerStub(channel).Describe.future(DescribeRequest())
        assert call.exception().code() == grpc.StatusCode.UNAUTHENTICATED


@pytest.mark.parametrize(
    ("command", "nats", "complaint"),
    [
        ("serve --host 0.0.0.0", "", "Set PICMESH_WRITE_TOKEN"),
        ("service decoder --host 0.0.0.0", "nats://127.0.0.1", "Set PICMESH_MESH_SECRET"),
        ("service decoder", f"nats://{HUB}", "NATS beyond loopback needs credentials"),
    ],
)
def test_nothing_starts_beyond_loopback_without_credentials(network, command, nats, complaint):
    process = network.run(
        "open", Container(["picmesh", *command.split()], {"PICMESH_NATS_URL": nats})
    )
    assert process.wait() == 2
    assert complaint in process.log


def test_the_backlog_is_where_keda_looks_for_it(objects, pods):
    trigger = objects["ScaledObject", "decoder"]["spec"]["triggers"][0]["metadata"]
    endpoint = urlsplit("//" + trigger["natsServerMonitoringEndpoint"])
    service = objects["Service", "nats"]["metadata"]
    assert endpoint.hostname == f"{service['name']}.{service['namespace']}"

    def lag():
        """As KEDA's nats-jetstream scaler reckons it."""
        url = f"http://{pods['nats'].process.address}:{endpoint.port}/jsz"
        query = {"acc": trigger["account"], "consumers": "true", "config": "true"}
        (account,) = httpx.get(url, params=query, trust_env=False).json()["account_details"]
        stream = next(s for s in account["stream_detail"] if s["name"] == trigger["stream"])
        queue = next(c for c in stream["consumer_detail"] if c["name"] == trigger["consumer"])
        return queue["num_pending"] + queue["num_ack_pending"]

    assert pods["decoder"].process.stop() == 0
    with client(pods["api"], WRITE_TOKEN) as api:
        for number in range(10, 15):
            api.upload(picture(number))
        wait_for(lambda: lag() == 5, "a backlog with no replica")
        pods["decoder"].process.start()
        api.settled()
        wait_for(lambda: lag() == 0, "an empty queue")
