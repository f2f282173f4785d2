"""A connection to NATS for code that is not asynchronous."""

import asyncio
import logging
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from picmesh.errors import Unavailable
from picmesh.mesh import bus
from picmesh.settings import Settings

log = logging.getLogger(__name__)

T = TypeVar("T")
Handlers = dict[str, Callable[[Msg], Awaitable[None]]]


class BusThread:
    """Connects in the background, and then subscribes `handlers` to their subjects."""

    def __init__(self, settings: Settings, name: str, handlers: Handlers, group: str = "") -> None:
        bus.nats_url(settings)
        self.client = Client()
        self.connections = 0
        """How often it has connected. Whatever was in flight before a new one may be lost."""
        self.connected_at = 0.0
        """When it last did, by `time.monotonic`."""
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name=name, daemon=True)
        self._thread.start()
        self._connecting = asyncio.run_coroutine_threadsafe(
            self._stay_connected(settings, name, handlers, group), self._loop
        )

    @property
    def connected(self) -> bool:
        return self.connections > 0 and self.client.is_connected

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return asyncio.run_coroutine_threadsafe(work, self._loop).result()
        except (NatsError, OSError) as error:
            raise Unavailable(f"NATS: {error!r}") from error

    def close(self) -> None:
        self._connecting.cancel()
        with suppress(Unavailable, OSError):
            self.run(self._finish())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _stay_connected(
        self, settings: Settings, name: str, handlers: Handlers, group: str
    ) -> None:
        while True:
            await bus.connect(self.client, settings, name, self._count_connection)
            with suppress(NatsError):
                for subject, handler in handlers.items():
                    await self.client.subscribe(subject, queue=group, cb=handler)
                self._count_connection()
            # The client reconnects by itself, unless the server sends it away with an error.
            while not self.client.is_closed:
                await asyncio.sleep(1)
            log.warning("NATS has closed the connection: %s", self.client.last_error)
            self.client = Client()

    def _count_connection(self) -> None:
        self.connected_at = time.monotonic()
        self.connections += 1

    async def _finish(self) -> None:
        try:
            if self.connected:
                await asyncio.wait_for(self.client.close(), 3)
        finally:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            if others:
                await asyncio.wait(others, timeout=1)
