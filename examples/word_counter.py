"""A service that knows only NATS and the protos, as one in another language would.

It adds the filter `words:>20`. Generate its messages beside it, and run it:

    python -m grpc_tools.protoc -I protos --python_out FOLDER protos/picmesh/v1/*.proto
    python FOLDER/word_counter.py nats://127.0.0.1:4222
"""

import asyncio
import sys
import time
import uuid

import nats
from nats.aio.client import Client

from picmesh.v1 import service_pb2 as pb

DESCRIPTION = pb.Description(
    name="word-counter",
    version="1",
    reads=[pb.MATERIAL_TEXTS],
    fields=[pb.Field(name="words", kind=pb.Field.KIND_NUMBER, help="Words in the caption")],
)


def analyze(task: pb.Task) -> pb.Result:
    result = pb.Result(service=task.service, image_id=task.image_id, key=task.key)
    if task.version == DESCRIPTION.version:
        captions = (text.value for text in task.texts if text.field == "caption")
        result.output.numbers["words"] = sum(len(caption.split()) for caption in captions)
    else:
        result.failure.kind = pb.Failure.KIND_DECLINED
    return result


async def announce(client: Client) -> None:
    me = pb.Announcement(
        description=DESCRIPTION,
        replica=uuid.uuid4().hex,
        state=pb.Announcement.STATE_READY,
        started_at=time.time(),
    )
    while True:
        await client.publish("picmesh.services", me.SerializeToString())
        await asyncio.sleep(1)


async def work(client: Client) -> None:
    tasks = await client.jetstream().pull_subscribe_bind(
        durable=DESCRIPTION.name, stream="PICMESH_TASKS"
    )
    while True:
        try:
            (message,) = await tasks.fetch(1, timeout=1)
        except (TimeoutError, nats.errors.Error):  # no work, or no consumer as yet
            await asyncio.sleep(0.2)
            continue
        result = analyze(pb.Task.FromString(message.data))
        await client.publish("picmesh.results", result.SerializeToString())
        await message.ack()


async def main(url: str) -> None:
    client = await nats.connect(url, max_reconnect_attempts=-1)
    await asyncio.gather(announce(client), work(client))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
