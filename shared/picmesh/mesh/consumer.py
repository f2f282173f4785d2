"""Taking one service's tasks from JetStream, and publishing its results."""

import asyncio
import logging
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from google.protobuf.message import DecodeError
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from picmesh.host import ServiceHost, failed, timed_out
from picmesh.mesh import bus
from picmesh.settings import Settings
from picmesh.v1.service_pb2 import Failure, Result, Task

log = logging.getLogger(__name__)

MAX_DELIVERIES = 3


class Consumer:
    """Runs up to `settings.workers` tasks at once, in threads that share the loaded model."""

    def __init__(self, host: ServiceHost, client: Client, settings: Settings) -> None:
        self._host, self._client, self._settings = host, client, settings
        self._threads = ThreadPoolExecutor(settings.workers, initializer=_yield_to_queries)
        self.stuck = False
        """A thread is past its time limit. Only the end of the process can stop it."""

    async def run(self, stopping: asyncio.Event) -> None:
        """Until `stopping`, and then until the tasks in hand are finished."""
        subscription = await self._client.jetstream().pull_subscribe_bind(
            durable=self._host.description.name, stream=bus.TASK_STREAM
        )
        running: set[asyncio.Task[None]] = set()
        while not (stopping.is_set() or self.stuck):
            if (
                len(running := {task for task in running if not task.done()})
                >= self._settings.workers
            ):
                await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                continue
            try:
                (message,) = await subscription.fetch(1, timeout=1)
            except TimeoutError:
                continue
            except NatsError:  # the gateway has yet to make the consumer, or NATS is away
                await asyncio.sleep(0.2)
                continue
            if message.metadata.num_delivered == 1:
                running.add(asyncio.create_task(self._handle(message, set())))
            else:
                # It was in a process that died. Run alone, it can take no others with it.
                await self._handle(message, running)
        await asyncio.gather(*running)

    async def _handle(self, message: Msg, after: set[asyncio.Task[None]]) -> None:
        heartbeat = asyncio.create_task(_keep_claim(message))
        try:
            await asyncio.gather(*after)
            result = await self._result(
                Task.FromString(message.data), message.metadata.num_delivered
            )
            await self._client.publish(bus.RESULTS, result.SerializeToString())
            await message.ack()
        except DecodeError:
            log.warning("Dropped a message on %s that is not a Task", message.subject)
            await message.term()
        except NatsError as error:  # the gateway will notice, and send the task again
            log.warning("A result could not be published: %r", error)
        finally:
            heartbeat.cancel()

    async def _result(self, task: Task, deliveries: int) -> Result:
        if deliveries > MAX_DELIVERIES:
            cause = f"{task.service} crashed on it {MAX_DELIVERIES} times"
            result = failed(task, Failure.KIND_PERMANENT, cause)
        else:
            if deliveries > 1:
                log.warning(
                    "service=%s image=%s delivery=%d", task.service, task.image_id, deliveries
                )
            work = asyncio.wrap_future(self._threads.submit(self._host.analyze, task))
            try:
                result = await asyncio.wait_for(work, self._settings.task_timeout)
            except TimeoutError:
                self.stuck = True
                result = timed_out(task, self._settings.task_timeout)
        level = logging.WARNING if result.HasField("failure") else logging.DEBUG
        outcome = result.failure.cause or "done"
        log.log(
            level,
            "service=%s image=%s %.3fs %r",
            task.service,
            task.image_id,
            result.seconds,
            outcome,
        )
        return result


async def _keep_claim(message: Msg) -> None:
    while True:
        await asyncio.sleep(bus.ACK_WAIT_SECONDS / 4)
        with suppress(NatsError):
            await message.in_progress()


def _yield_to_queries() -> None:
    if sys.platform == "linux":  # elsewhere it would slow the whole process, not just this thread
        os.nice(15)
