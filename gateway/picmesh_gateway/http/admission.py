"""Searches take turns, so that a crowd of them neither exhausts memory nor holds up previews."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import anyio

from picmesh.errors import Busy
from picmesh.settings import usable_cores

AT_ONCE = min(2 * usable_cores(), 16)  # well within the 40 threads that all routes share
MAX_WAITING = 64
MAX_WAIT_SECONDS = 10


class Admission:
    """For the event loop's thread. A search that waits here holds no thread."""

    def __init__(self) -> None:
        self._turns = anyio.Semaphore(AT_ONCE)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """Raises `Busy` at once if the queue is full, or else after a long wait."""
        admitted = False
        if self._turns.statistics().tasks_waiting < MAX_WAITING:
            with anyio.move_on_after(MAX_WAIT_SECONDS):
                await self._turns.acquire()
                admitted = True
        if not admitted:
            raise Busy("Too many searches are waiting. Try again in a moment.")
        try:
            yield
        finally:
            self._turns.release()
