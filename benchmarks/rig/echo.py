"""`echo NATS_URL LIBRARY`: stands in for every service, and answers at once.

It repeats the outputs that LIBRARY holds, so the combiner meets messages of the real sizes.
"""

import asyncio
import sys
from itertools import cycle
from pathlib import Path

import nats
from nats.aio.client import Client
from nats.errors import Error as NatsError

from picmesh.mesh import bus
from picmesh.settings import load_settings
from picmesh.v1.service_pb2 import Announcement, Description, Output, Result, Task
from picmesh_gateway.catalog import images, records, services
from picmesh_gateway.library import Library

REPLICAS = 4  # that each service claims to have, which sets how many tasks may be under way


def recorded(folder: Path) -> list[tuple[Description, list[Output]]]:
    with Library(load_settings(folder)) as library, library.catalog.read() as connection:
        found = records.load(connection, images.decoded_after(connection, "", 100)).values()
        answers = []
        for name, known in services.load(connection).items():
            if known.active and not known.description.crawls:
                answers.append((known.description, [r.results[name].output for r in found]))
            if known.description.gives_preview:
                for record in found:
                    preview = library.blobs.get(record.preview or "")
                    record.results[name].output.picture.preview = preview
        return answers


async def announce(client: Client, description: Description) -> None:
    while True:
        for number in range(REPLICAS):
            name, state = f"{description.name}-{number}", Announcement.STATE_READY
            replica = Announcement(description=description, replica=name, state=state)
            await client.publish(bus.ANNOUNCEMENTS, replica.SerializeToString())
        await asyncio.sleep(bus.ANNOUNCE_SECONDS)


async def answer(client: Client, name: str, outputs: list[Output]) -> None:
    tasks = await client.jetstream().pull_subscribe_bind(durable=name, stream=bus.TASK_STREAM)
    replies = cycle(outputs)
    while True:
        try:
            messages = await tasks.fetch(64, timeout=0.5)
        except (TimeoutError, NatsError):
            await asyncio.sleep(0.01)
            continue
        for message in messages:
            task = Task.FromString(message.data)
            result = Result(service=name, image_id=task.image_id, key=task.key)
            result.output.CopyFrom(next(replies))
            if result.output.picture.preview:  # each picture has a preview of its own to store
                result.output.picture.preview += task.image_id.encode()
            await client.publish(bus.RESULTS, result.SerializeToString())
            await message.ack()


async def main(url: str, folder: Path) -> None:
    client = await nats.connect(url)
    async with asyncio.TaskGroup() as group:
        for description, outputs in recorded(folder):
            group.create_task(announce(client, description))
            group.create_task(answer(client, description.name, outputs))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
