"""`serve --mesh`, with a service that crashes and fails."""

import re

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.rig.clients import Bus, picture
from benchmarks.rig.cluster import Cluster
from benchmarks.rig.processes import wait_for
from picmesh.errors import Unavailable
from picmesh.settings import Settings
from picmesh_gateway import supervisor

SERVICES = "decoder,fickle,lacking"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    variables = {"PICMESH_FICKLE_OUTAGE": str(folder / "outage"), "PICMESH_WORKERS": "4"}
    with Cluster(folder, SERVICES, **variables) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def server(cluster):
    return cluster.gateway("--mesh", "--replicas", "fickle=2", command="serve")


@pytest.fixture(scope="module")
def images(cluster, server):
    """By caption, once all is over. Both bad pictures are in flight among good ones."""
    (cluster.folder / "outage").touch()
    api = server.ready()
    api.await_service("fickle", replicas=2)
    captions = [*(f"good {n}" for n in range(12)), "fail", "crash"]
    captions += [f"good {n}" for n in range(12, 24)]
    images = {c: api.upload(picture(n), caption=c, key=c) for n, c in enumerate(captions)}
    api.settled()
    return images


def metrics(api):
    families = text_string_to_metric_families(api.get(f"{api.url}/metrics").text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def commands(server):
    return sorted(child.cmdline()[-1] for child in psutil.Process(server.pid).children())


def test_a_task_that_kills_its_worker_is_one_named_failure_and_the_rest_finish(server, images):
    failures = {p["id"]: (p["service"], p["cause"]) for p in server.api.settled()["failures"]}
    assert failures == {
        images["crash"]: ("fickle", "fickle crashed on it 3 times"),
        images["fail"]: ("fickle", "there is an outage"),
    }
    for caption, image in images.items():
        analysed = set(server.api.read(f"/images/{image}")["analysis"])
        assert analysed == ({"decoder", "fickle"} if "good" in caption else {"decoder"})
    assert server.api.found("crash") == {images["crash"]}, "it is still found by its words"
    bus = Bus(re.search(r"NATS is at (\S+)", server.log)[1])
    assert bus.await_event("crash", "failed")["failures"] == dict([failures[images["crash"]]])


def test_metrics_and_logs_name_the_service_and_the_picture(server, images):
    figures = metrics(server.api)
    assert [figures[f"picmesh_{name}",] for name in ("images", "pending", "failed")] == [26, 0, 2]
    assert figures["picmesh_service_results_total", "fickle"] == 24
    assert figures["picmesh_service_failed", "fickle"] == 2
    assert figures["picmesh_service_failed_attempts_total", "fickle"] == 4 + 1
    assert figures["picmesh_service_backlog", "fickle"] == 0
    assert figures["picmesh_service_seconds_total", "decoder"] > 0
    assert figures["picmesh_service_state", "lacking", "unavailable"] == 1
    assert f"service=fickle image={images['crash']} delivery=2" in server.log
    assert re.search(f"service=fickle image={images['fail']} .*there is an outage", server.log)


def test_retry_gives_a_failure_new_tries(cluster, server, images):
    (cluster.folder / "outage").unlink()
    server.api.delete(f"/images/{images['crash']}").raise_for_status()
    server.api.settled()
    assert server.api.post("/retry").json() == {"retried": 1}
    assert server.api.settled()["failed"] == 0
    assert server.api.read(f"/images/{images['fail']}")["state"] == "indexed"


def test_it_keeps_a_process_for_each_replica_and_none_for_a_missing_extra(server, images):
    server.api.await_service("fickle", replicas=2)
    server.api.await_service("lacking", state="unavailable", detail="install picmesh[nothing]")
    nats, *services = commands(server)
    assert (nats.endswith("nats.conf"), services) == (True, ["decoder", "fickle", "fickle"])


def test_a_second_mesh_for_the_same_library_is_refused(cluster, server):
    server.ready()
    done = cluster.run("serve", "--mesh", "--port", "0")
    assert (done.returncode, "already running" in done.stderr) == (2, True)


def test_sigterm_ends_the_whole_mesh(server, images):
    children = psutil.Process(server.pid).children()
    assert server.stop() == 0
    assert not any(child.is_running() for child in children)
    assert "service=decoder has stopped" in server.log


def test_no_child_outlives_a_gateway_that_is_killed(tmp_path):
    with Cluster(tmp_path, "waiter") as cluster:
        cluster.nats()  # which `serve --mesh` joins
        server = cluster.gateway("--mesh", command="serve")
        server.expect(lambda: "service=waiter is ready" in server.log, "the waiter had joined")
        (waiter,) = (gateway := psutil.Process(server.pid)).children()
        gateway.kill()
        wait_for(lambda: ended(waiter), "the waiter to follow its parent")


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_without_nats_server_it_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(supervisor, "SYSTEM_PROGRAMS", str(tmp_path))
    mesh = supervisor.supervised_mesh(Settings(library=tmp_path, nats_url=None), {}, 0)
    with pytest.raises(Unavailable, match="apt install nats-server"), mesh:
        pass
