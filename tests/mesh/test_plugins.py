"""Services that come, change and go, beside a gateway that is never restarted for them."""

import os
import shutil
import subprocess
import sys

import pytest

from benchmarks.rig.clients import picture
from benchmarks.rig.cluster import Cluster
from benchmarks.rig.processes import ROOT, Process, wait_for

OURS = "decoder,palette,namer,waiter,follower,brightness,word-counter"
PICTURES = {"red": "A brick wall at noon", "blue": "Sky", "black": "Night falls"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("plugins"), OURS) as cluster:
        cluster.nats()
        yield cluster


@pytest.fixture(scope="module")
def replicas(cluster):
    return {name: cluster.service(name) for name in OURS.split(",")[:5]}


@pytest.fixture(scope="module")
def gateway(cluster, replicas):
    return cluster.gateway()


@pytest.fixture(scope="module")
def images(gateway):
    api = gateway.ready()
    images = {c: api.upload(picture(0, c), caption=caption) for c, caption in PICTURES.items()}
    api.settled()
    return images


@pytest.fixture
def api(gateway, images):
    return gateway.api


def delivered(api):
    return {name: service["results"] for name, service in api.settled()["services"].items()}


def test_a_service_embeds_text_by_calling_the_encoder(api, images):
    assert api.found("named:blue") == api.found("blue") == {images["blue"]}


def test_an_installed_package_is_backfilled_and_its_fields_become_filters(
    cluster, api, images, tmp_path
):
    source = shutil.copytree(ROOT / "examples" / "picmesh-brightness", tmp_path / "source")
    install = ["uv", "pip", "install", "--python", sys.executable, "--no-deps", "--quiet"]
    subprocess.run([*install, "--target", tmp_path / "site", source], check=True)
    before = delivered(api)
    assert "brightness" not in before

    path = os.pathsep.join([str(tmp_path / "site"), cluster.variables["PYTHONPATH"]])
    cluster.service("brightness", PYTHONPATH=path, PICMESH_BRIGHTNESS_DARK_BELOW="0.05")
    api.await_service("brightness", state="ready", version="1/0.05")
    assert delivered(api) == before | {"brightness": len(images)}
    assert api.found("light:dark") == {images["black"]}
    assert api.found("brightness:>0.2") == {images["red"]}
    assert "lit" in api.get("/search", params={"q": "light:dim"}).json()["detail"]
    assert "0.298" in api.get(f"{api.url}/images/{images['red']}").text, "it is on the page"


def test_a_process_that_speaks_only_the_protos_is_a_service_too(cluster, api, images, tmp_path):
    protos = ROOT / "protos"
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{protos}", f"--python_out={tmp_path}"]
    subprocess.run([*protoc, *protos.glob("picmesh/v1/*.proto")], check=True)
    (tmp_path / "picmesh" / "__init__.py").touch()  # so none of picmesh's own code can be imported
    command = [sys.executable, shutil.copy(ROOT / "examples" / "word_counter.py", tmp_path)]
    cluster.enter_context(Process([*command, cluster.bus.url], cluster.log("word-counter")))

    api.await_service("word-counter", state="ready")
    api.settled()
    assert api.found("words:>=2") == {images["red"], images["black"]}


def test_a_new_version_reruns_itself_and_its_dependants_while_old_results_serve(
    cluster, replicas, api, images
):
    before = delivered(api)
    (gate := cluster.folder / "gate").touch()
    new = cluster.service("waiter", PICMESH_WAITER_EDITION="2", PICMESH_WAITER_TASK_GATE=str(gate))
    wait_for(gate.with_suffix(".reached").exists, "the new version's first task")
    assert api.service("waiter")["version"] == "2"
    assert api.found("edition:1") == set(images.values())

    gate.unlink()
    rerun = {name: before[name] + len(images) for name in ("waiter", "follower")}
    assert delivered(api) == before | rerun
    assert api.found("edition:2") == set(images.values())
    assert api.read(f"/images/{images['red']}")["analysis"]["follower"]["edition"] == 2
    assert replicas["waiter"].stop() == 0
    replicas["waiter"] = new


def test_a_service_that_is_down_delays_only_what_requires_it(replicas, api):
    replicas["palette"].kill()
    api.await_service("palette", state="down")
    image = api.upload(picture(1, "green"), caption="A meadow")
    wait_for(lambda: "follower" in api.read(f"/images/{image}")["analysis"], "the others")
    wait_for(lambda: api.found("meadow") == {image}, "its words to be indexed")

    record = api.read(f"/images/{image}")
    assert record["state"] == "pending"
    assert {"palette", "namer"}.isdisjoint(record["analysis"])
    assert "no replica is running" in api.read("/search", q="meadow")["missing"]["palette"]
    assert api.service("palette")["backlog"] == 1

    replicas["palette"].start()
    assert api.settled()["failed"] == 0
    assert api.found("named:green") == {image}
    assert api.read("/search", q="meadow")["missing"] == {}


def test_switching_a_service_off_releases_what_waited_for_it(cluster, gateway, replicas, api):
    replicas["waiter"].stop()
    image = api.upload(picture(2))
    api.await_service("waiter", backlog=1)

    # Another gateway stands by for the locks, and takes over when the first one stops.
    successor = cluster.gateway(PICMESH_DISABLED="waiter").ready()
    assert successor.service("waiter")["state"] == "down"
    assert gateway.stop() == 0
    assert successor.settled()["services"]["waiter"]["state"] == "off"
    record = successor.read(f"/images/{image}")
    assert record["state"] == "indexed"
    assert {"waiter", "follower"}.isdisjoint(record["analysis"])
