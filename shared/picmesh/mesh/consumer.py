"""Taking one service's tasks from JetStream, and publishing its results."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable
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

MAX_STRIKES = 2
REST_SECONDS = 0.2


class Consumer:
    """Runs up to `settings.workers` tasks at once, in threads that share the loaded model.

    A task that is delivered again was in a process that died, perhaps of another task. So it is run
    alone, after a strike has been noted against it. One that has used up its strikes is the cause.
    """

    def __init__(self, host: ServiceHost, client: Client, settings: Settings) -> None:
        self._host, self._client, self._settings = host, client, settings
        self._threads = ThreadPoolExecutor(settings.workers, initializer=_yield_to_queries)
        self.stuck = False
        """A thread is past its time limit. Only the end of the process can stop it."""

    async def run(self, *, until: Callable[[], bool], unless: Callable[[], bool]) -> None:
        """Take tasks `until` it is told to end, and then finish those in hand."""
        subscription = await self._client.jetstream().pull_subscribe_bind(
            durable=self._host.description.name, stream=bus.TASK_STREAM
        )
        running: set[asyncio.Task[None]] = set()
        while not (until() or self.stuck):
            running = {task for task in running if not task.done()}
            if len(running) >= self._settings.workers:
                await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                continue
            if unless() or not self._client.is_connected:
                await asyncio.sleep(REST_SECONDS)
                continue
            try:
                (message,) = await subscription.fetch(1, timeout=1)
            except TimeoutError:
                continue
            except NatsError:  # the gateway has yet to make the consumer
                await asyncio.sleep(REST_SECONDS)
                continue
            if message.metadata.num_delivered == 1:
                running.add(asyncio.create_task(self._handle(message, set())))
            else:
                await self._handle(message, running)
        await asyncio.gather(*running)

    async def _handle(self, message: Msg, after: set[asyncio.Task[None]]) -> None:
        heartbeat = asyncio.create_task(_keep_claim(message))
        try:
            await asyncio.gather(*after)
            task = Task.FromString(message.data)
            if await self._strike(message, task) > MAX_STRIKES:
                cause = f"{task.service} crashed on it {1 + MAX_STRIKES} times"
                result = failed(task, Failure.KIND_PERMANENT, cause)
            else:
                result = await self._analyze(task)
            _log(result)
            await self._client.publish(bus.RESULTS, result.SerializeToString())
            await message.ack()
        except DecodeError:
            log.warning("Dropped a message on %s that is not a Task", message.subject)
            with suppress(NatsError):
                await message.term()
        except (NatsError, TimeoutError) as error:  # NATS or the gateway will send the task again
            log.warning("A result could not be published: %r", error)
        finally:
            heartbeat.cancel()

    async def _strike(self, message: Msg, task: Task) -> int:
        """NATS's own count will not do: it also rises when a task dies waiting for its turn."""
        if (delivery := message.metadata.num_delivered) == 1:
            return 0
        log.warning("service=%s image=%s delivery=%d", task.service, task.image_id, delivery)
        subject = f"{bus.STRIKES}.{message.metadata.sequence.stream}"
        await self._client.jetstream().publish(subject)
        info = await self._client.jetstream().stream_info(bus.STRIKE_STREAM, subject)
        return (info.state.subjects or {}).get(subject, 0)

    async def _analyze(self, task: Task) -> Result:
        work = asyncio.wrap_future(self._threads.submit(self._host.analyze, task))
        try:
            return await asyncio.wait_for(work, self._settings.task_timeout)
        except TimeoutError:
            self.stuck = True
            return timed_out(task, self._settings.task_timeout)


def _log(result: Result) -> None:
    level = logging.DEBUG
    if result.HasField("failure") and result.failure.kind != Failure.KIND_DECLINED:
        level = logging.WARNING
    about = result.service, result.image_id, result.seconds, result.failure.cause or "done"
    log.log(level, "service=%s image=%s seconds=%.3f %r", *about)


async def _keep_claim(message: Msg) -> None:
    while True:
        await asyncio.sleep(bus.ACK_WAIT_SECONDS / 4)
        with suppress(NatsError):
            await message.in_progress()


def _yield_to_queries() -> None:
    if sys.platform == "linux":  # elsewhere it would slow the whole process, not just this thread
        os.nice(15)
