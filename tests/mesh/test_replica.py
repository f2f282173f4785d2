"""`picmesh service`, seen through gRPC and NATS, with no gateway."""

import hashlib
from contextlib import closing, suppress

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from benchmarks.rig.clients import picture
from benchmarks.rig.cluster import Cluster
from benchmarks.rig.processes import LOOPBACK, free_port, wait_for
from picmesh.settings import Settings
from picmesh.v1.service_pb2 import Clause, DescribeRequest, Failure, Original, Task, Text
from picmesh.v1.service_pb2_grpc import AnalyzerStub
from picmesh_gateway.catalog.services import State
from picmesh_gateway.transport.mesh_queue import MeshQueue

SECRET = "a secret of the whole mesh"


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path, "") as cluster:
        yield cluster


class Replica:
    def __init__(self, cluster, name, **variables):
        port = free_port()
        self.process = cluster.service(name, "--port", str(port), "--verbose", **variables)
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_reconnect_backoff_ms", 200)]
        self.channel = cluster.enter_context(grpc.insecure_channel(f"{LOOPBACK}:{port}", options))
        self.stub = AnalyzerStub(self.channel)

    def health(self, name=""):
        with suppress(grpc.RpcError):
            request = health_pb2.HealthCheckRequest(service=name)
            answer = health_pb2_grpc.HealthStub(self.channel).Check(request)
            return answer.ServingStatus.Name(answer.status)
        return None

    def await_health(self, status):
        self.process.expect(lambda: self.health() == status, f"it was {status}")


def open_queue(cluster):
    """The combiner's end of the bus."""
    settings = Settings(library=cluster.folder, nats_url=cluster.bus.url)
    return cluster.enter_context(closing(MeshQueue(settings)))


def await_state(queue, name, state):
    def look():
        known = queue.survey({}).get(name)
        return known if known and known.state == state else None

    return wait_for(look, f"{name} to be {state}")


def await_consumer(queue, name):
    def look():
        known = queue.survey({}).get(name)
        return known if known and queue.window(known) else None

    return wait_for(look, f"a consumer for {name}")


def refusal(call, *arguments, **options):
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **options)
    return caught.value.code()


def test_it_waits_for_nats_then_describes_analyses_and_lists_its_services(cluster):
    (nats := cluster.nats()).kill()
    decoder = Replica(cluster, "decoder")
    decoder.process.expect(lambda: "NATS at" in decoder.process.log, "it missed NATS")
    decoder.await_health("NOT_SERVING")
    nats.start()
    decoder.await_health("SERVING")

    description = decoder.stub.Describe(DescribeRequest())
    original = Original(content=picture(8), sha256=hashlib.sha256(picture(8)).hexdigest())
    result = decoder.stub.Analyze(Task(version=description.version, original=original))
    assert (description.name, result.output.picture.width) == ("decoder", 40)
    assert refusal(decoder.stub.Interpret, Clause(text="x")) == grpc.StatusCode.UNIMPLEMENTED

    reflection = reflection_pb2_grpc.ServerReflectionStub(decoder.channel).ServerReflectionInfo
    request = reflection_pb2.ServerReflectionRequest
    listed, file = reflection(
        iter([request(list_services=""), request(file_containing_symbol="picmesh.v1.Analyzer")])
    )
    names = {service.name for service in listed.list_services_response.service}
    assert {"picmesh.v1.Analyzer", "grpc.health.v1.Health"} <= names
    assert b"Rescore" in file.file_descriptor_response.file_descriptor_proto[0]
    assert not (cluster.folder / "library").exists(), "a service needs no library"


def test_it_is_ready_only_once_loaded_and_drains_on_sigterm(cluster):
    cluster.nats()
    queue = open_queue(cluster)
    load_gate, task_gate = cluster.folder / "load", cluster.folder / "task"
    load_gate.touch()
    task_gate.touch()
    waiter = Replica(
        cluster,
        "waiter",
        PICMESH_WAITER_LOAD_GATE=str(load_gate),
        PICMESH_WAITER_TASK_GATE=str(task_gate),
        PICMESH_WORKERS="1",
    )
    await_state(queue, "waiter", State.LOADING)
    assert (waiter.health(), waiter.health("live")) == ("NOT_SERVING", "SERVING")
    assert refusal(waiter.stub.Analyze, Task(version="1")) == grpc.StatusCode.UNAVAILABLE

    load_gate.unlink()
    waiter.await_health("SERVING")
    await_consumer(queue, "waiter")
    queue.send([Task(service="waiter", version="1", image_id=f"id{n}", key=f"{n}") for n in (1, 2)])
    wait_for(task_gate.with_suffix(".reached").exists, "the first task to start")
    waiter.process.terminate()
    waiter.await_health("NOT_SERVING")
    task_gate.unlink()

    assert waiter.process.wait() == 0
    (result,) = wait_for(lambda: queue.receive(0), "the result")
    assert (result.key, result.output.numbers["edition"]) == ("1", 1)
    assert "service=waiter image=id1 " in waiter.process.log
    left = cluster.bus.run(lambda nc: nc.jetstream().consumer_info("PICMESH_TASKS", "waiter"))
    assert (left.num_pending, left.num_ack_pending) == (1, 0), "the second is left for others"


def test_a_task_that_hangs_fails_by_name_and_takes_its_process_with_it(cluster):
    cluster.nats()
    fickle = cluster.service("fickle", PICMESH_TASK_TIMEOUT="1")
    await_consumer(queue := open_queue(cluster), "fickle")
    queue.send([Task(service="fickle", version="1", key="key", texts=[Text(value="hang")])])
    (result,) = wait_for(lambda: queue.receive(0), "the result")
    assert result.failure.kind == Failure.KIND_PERMANENT
    assert result.failure.cause == "fickle did not finish within 1 s (PICMESH_TASK_TIMEOUT)"
    assert fickle.wait() == 1, "only the end of the process stops the thread"


def test_a_task_is_not_blamed_for_crashes_in_which_it_never_ran(cluster):
    async def lose_it(client):
        tasks = await client.jetstream().pull_subscribe_bind("decoder", "PICMESH_TASKS")
        for _ in range(5):
            await (await tasks.fetch(1, timeout=60))[0].nak()

    cluster.nats()
    version = await_consumer(queue := open_queue(cluster), "decoder").description.version
    original = Original(content=picture(8))
    queue.send([Task(service="decoder", version=version, key="key", original=original)])
    cluster.bus.run(lose_it)
    decoder = cluster.service("decoder")
    (result,) = decoder.expect(lambda: queue.receive(0), "it gave a result")
    assert result.output.picture.width == 40
    assert "delivery=6" in decoder.log


def test_a_secret_guards_grpc_and_nats_but_not_the_probes(cluster):
    cluster.nats("--auth", SECRET)
    palette = Replica(cluster, "palette", PICMESH_MESH_SECRET=SECRET)
    stranger = Replica(cluster, "palette", PICMESH_MESH_SECRET=SECRET.upper())
    palette.await_health("SERVING")

    for metadata in ([], [("authorization", "Bearer another secret")]):
        code = refusal(palette.stub.Describe, DescribeRequest(), metadata=metadata)
        assert code == grpc.StatusCode.UNAUTHENTICATED
    bearer = [("authorization", f"Bearer {SECRET}")]
    assert palette.stub.Interpret(Clause(text="red"), metadata=bearer).vector.space == "palette"
    code = refusal(palette.stub.Interpret, Clause(field="hue"), metadata=bearer)
    assert code == grpc.StatusCode.INVALID_ARGUMENT

    stranger.process.expect(lambda: "Authorization" in stranger.process.log, "it complained")
    assert stranger.health() == "NOT_SERVING"
    assert stranger.process.stop() == 0
    assert SECRET.upper() not in stranger.process.log


def test_one_that_lacks_an_extra_says_so_and_is_never_loaded(cluster):
    cluster.nats()
    lacking = Replica(cluster, "lacking")
    known = await_state(open_queue(cluster), "lacking", State.UNAVAILABLE)
    assert known.detail == "install picmesh[nothing]"
    assert lacking.health() == "NOT_SERVING"


@pytest.mark.parametrize(
    ("command", "nats_url", "complaint"),
    [
        ("service decoder", "", "Set PICMESH_NATS_URL"),
        ("gateway", "nats://user:hunter2@127.0.0.1:port", "must look like nats://"),
        ("service decodre", "nats://127.0.0.1:{}", "No service is called 'decodre'"),
        ("gateway --role web", "nats://127.0.0.1:{}", "api, combiner, indexer"),
    ],
)
def test_a_wrong_command_says_what_would_be_right(cluster, command, nats_url, complaint):
    done = cluster.run(*command.split(), PICMESH_NATS_URL=nats_url.format(cluster.nats().port))
    assert done.returncode == 2
    assert complaint in done.stderr
    assert "hunter2" not in done.stderr
