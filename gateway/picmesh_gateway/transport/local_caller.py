"""Query-time calls without a mesh. They have processes of their own, ahead of the backlog."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from picmesh.discovery import describe_enabled
from picmesh.errors import Unavailable
from picmesh.plugin import Call
from picmesh.settings import Settings
from picmesh_gateway.catalog.services import Known
from picmesh_gateway.transport.interface import Method
from picmesh_gateway.transport.worker import Worker


class LocalCaller:
    """A `Caller`. Words and pictures go to separate workers, so a huge example delays no words.

    With `report`, a call waits for a model to download and shows how that is going. Without it,
    the call fails at once, and the search goes ahead on words alone. If `warm`, it starts at once
    to load what a query in words needs.
    """

    def __init__(
        self, settings: Settings, report: Callable[[str], None] | None = None, *, warm: bool = True
    ) -> None:
        self._installed = describe_enabled(settings)
        self._report = report
        self._downloading = ""
        calls: tuple[Call, ...] = ("analyze", "interpret")
        threads = min(settings.threads_each(1), 4)  # one short text gains nothing from more
        self._workers = {
            call: (Worker(settings, frozenset({call}), threads, background=False), threading.Lock())
            for call in calls
        }
        if warm:
            threading.Thread(target=self._load_interpreters, daemon=True).start()

    def call(self, service: Known, method: Method, request: Any) -> Any:
        name = service.description.name
        with self._worker(
            "interpret" if method in ("interpret", "rescore") else "analyze", name
        ) as worker:
            if method != "analyze":
                return worker.call(name, method, request)
            # Nothing is stored, so whichever version is installed will do.
            request.version = self._installed[name].version
            return worker.analyze(request)

    def close(self) -> None:
        for worker, _ in self._workers.values():
            worker.close()

    def _load_interpreters(self) -> None:
        for name, description in self._installed.items():
            if description.interprets:
                with suppress(Unavailable), self._worker("interpret", name):
                    pass

    @contextmanager
    def _worker(self, call: Call, service: str) -> Iterator[Worker]:
        if service not in self._installed:
            raise Unavailable("it is switched off")
        worker, turn = self._workers[call]
        while not turn.acquire(timeout=0.25):
            if self._downloading and not self._report:
                raise Unavailable(self._downloading)
        try:
            try:
                worker.load(service, self._progress)
            finally:
                self._downloading = ""
            yield worker
        finally:
            turn.release()

    def _progress(self, line: str) -> None:
        self._downloading = line
        if self._report:
            self._report(line)
