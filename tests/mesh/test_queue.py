"""The combiner's end of the bus, when the bus does not behave."""

from contextlib import closing, suppress

import pytest

from benchmarks.rig.clients import Bus
from benchmarks.rig.processes import wait_for
from benchmarks.rig.servers import Nats
from picmesh.errors import Unavailable
from picmesh.settings import Settings
from picmesh.v1.ingest_pb2 import Event
from picmesh.v1.service_pb2 import Announcement, Description, Failure, Task
from picmesh_gateway.transport.mesh_queue import MeshQueue


@pytest.fixture
def bus(tmp_path):
    with Nats(tmp_path) as server:
        yield Bus(server.url)


@pytest.fixture
def queue(bus, tmp_path):
    with closing(MeshQueue(Settings(library=tmp_path, nats_url=bus.url))) as queue:
        wait_for(lambda: queue.window(queue.survey({})["decoder"]), "the streams")
        yield queue


def await_forgotten(queue):
    """Which makes the combiner send it again."""
    assert list(queue.outstanding("decoder")) == ["key"]
    wait_for(lambda: queue.survey({}) and not queue.outstanding("decoder"), "the audit")


def test_a_task_that_is_acknowledged_without_a_result_is_offered_again(bus, queue):
    async def swallow(client):
        tasks = await client.jetstream().pull_subscribe_bind("decoder", "PICMESH_TASKS")
        await (await tasks.fetch(1, timeout=60))[0].ack_sync(60)

    queue.send([Task(service="decoder", key="key")])
    bus.run(swallow)
    await_forgotten(queue)


def test_streams_that_someone_deletes_are_made_again(bus, queue):
    def published():
        with suppress(Unavailable):
            queue.publish({"id": Event(kind=Event.KIND_INDEXED, key="a")})
            return True

    bus.run(lambda client: client.jetstream().delete_stream("PICMESH_EVENTS"))
    wait_for(published, "the event stream")
    wait_for(published, "a repeat")
    assert bus.events("a") == [("indexed", {"kind": "KIND_INDEXED", "key": "a"})]

    queue.send([Task(service="decoder", key="key")])
    bus.run(lambda client: client.jetstream().delete_stream("PICMESH_TASKS"))
    await_forgotten(queue)


def test_a_task_too_large_for_the_server_fails_by_name(queue):
    queue.send([Task(service="decoder", key="key", preview=bytes(2**20))])
    (result,) = queue.receive(0)
    assert result.failure.kind == Failure.KIND_PERMANENT
    assert "1,048,576 bytes" in result.failure.cause


def test_malformed_announcements_are_ignored(bus, queue):
    async def announce(client):
        await client.publish("picmesh.services", b"\xff not protobuf")
        for name in ("not.a.subject", "proper"):
            description = Description(name=name, version="1")
            replica = Announcement(description=description, replica=name, state="STATE_READY")
            await client.publish("picmesh.services", replica.SerializeToString())

    roll = wait_for(
        lambda: bus.run(announce) or ("proper" in (roll := queue.survey({})) and roll), "the roll"
    )
    assert "not.a.subject" not in roll
