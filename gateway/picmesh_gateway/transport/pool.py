"""The local queue: a pool of worker processes, each able to run every service."""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from picmesh.discovery import describe_enabled
from picmesh.errors import PicmeshError, Unavailable
from picmesh.host import RELOAD_SECONDS
from picmesh.settings import Settings
from picmesh.v1.ingest_pb2 import Event
from picmesh.v1.service_pb2 import Failure, Result, Task
from picmesh_gateway.catalog.services import Known, Registry, State
from picmesh_gateway.transport.worker import Worker

TASKS_PER_WORKER = 16
PROBE_SECONDS = 30
IDLE_SECONDS = 60  # after which a worker ends, and gives back the memory of its models


class Pool:
    """A `Queue`. Services load when their first task comes up, so an idle pool costs nothing."""

    def __init__(self, settings: Settings) -> None:
        described = describe_enabled(settings)
        self._services = {
            name: Known(each, State.UNAVAILABLE if each.lacks else State.READY, each.lacks)
            for name, each in described.items()
        }
        self._proven: set[str] = set()  # loaded at least once
        self._reload_at: dict[str, float] = {}
        self._waiting: list[Task] = []
        self._results: list[Result] = []
        self._outstanding: dict[str, set[str]] = defaultdict(set)
        self._changed = threading.Condition()
        self._closed = False
        self._has_surveyed = False
        threads = settings.threads_each(settings.workers)
        self._workers = [
            Worker(settings, frozenset({"analyze"}), threads, background=True)
            for _ in range(settings.workers)
        ]
        for worker in self._workers:
            threading.Thread(target=self._drive, args=(worker,), daemon=True).start()

    def survey(self, known: Registry) -> Registry:
        with self._changed:
            if not self._has_surveyed:
                self._has_surveyed = True
                self._probe([n for n, old in known.items() if old.state == State.UNAVAILABLE])
            for name, moment in self._reload_at.items():
                if moment <= time.monotonic():
                    self._reload_at[name] = math.inf
                    self._waiting.append(Task(service=name))  # without a key, it only loads
                    self._changed.notify_all()
            absent = {name: Known(old.description, State.OFF) for name, old in known.items()}
            return absent | self._services

    def window(self, service: Known) -> int:
        return TASKS_PER_WORKER * len(self._workers)

    def outstanding(self, service: str) -> Collection[str]:
        with self._changed:
            return set(self._outstanding[service])

    def send(self, tasks: Sequence[Task]) -> None:
        with self._changed:
            for task in tasks:
                if self._services[task.service].active:
                    self._waiting.append(task)
                    self._outstanding[task.service].add(task.key)
            self._changed.notify_all()

    def receive(self, timeout: float) -> list[Result]:
        with self._changed:
            self._changed.wait_for(
                lambda: self._results and len(self._waiting) < len(self._workers), timeout
            )
            results, self._results = self._results, []
            for result in results:
                self._outstanding[result.service].discard(result.key)
            return results

    def publish(self, events: Mapping[str, Event]) -> None:
        """Without a bus there is nobody to tell."""

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.close()

    def _probe(self, unavailable: Sequence[str]) -> None:
        """Find out whether services that could not load last time still cannot.

        Were they reported ready meanwhile, every command would plan and index the whole library
        twice. One that reports progress, as of a download, is taken to be on its way.
        """
        names = [n for n in unavailable if n in self._services and self._services[n].active]
        self._waiting += [Task(service=name) for name in names]
        self._changed.notify_all()

        def is_told(name: str) -> bool:
            service = self._services[name]
            return name in self._proven or not service.active or bool(service.detail)

        self._changed.wait_for(lambda: all(map(is_told, names)), PROBE_SECONDS)

    def _drive(self, worker: Worker) -> None:
        while not self._closed:
            if (task := self._take()) is None:
                worker.rest()
                continue
            try:
                worker.load(task.service, lambda line: self._note(task.service, detail=line))
                self._loaded(task.service)
                if task.key:
                    result = worker.analyze(task)
                    if result.failure.kind == Failure.KIND_DECLINED:  # no other replica will come
                        raise Unavailable("it has changed since picmesh started; start it again")
                    with self._changed:
                        self._results.append(result)
                        self._changed.notify_all()
            except PicmeshError as error:
                self._give_up(task.service, str(error))

    def _take(self) -> Task | None:
        """The oldest task that can start. While one worker fetches a model, the others go on.

        None if there has been none for a long while.
        """
        until = time.monotonic() + IDLE_SECONDS
        with self._changed:
            while not self._closed and time.monotonic() < until:
                for position, task in enumerate(self._waiting):
                    if self._services[task.service].state != State.LOADING:
                        if task.service not in self._proven and self._services[task.service].active:
                            self._note(task.service, State.LOADING)
                        return self._waiting.pop(position)
                self._changed.wait(until - time.monotonic())
            return None

    def _loaded(self, name: str) -> None:
        with self._changed:
            self._proven.add(name)
            self._reload_at.pop(name, None)
            self._note(name, State.READY)

    def _give_up(self, name: str, cause: str) -> None:
        with self._changed:
            if not self._closed:
                self._note(name, State.UNAVAILABLE, cause)
                self._waiting = [task for task in self._waiting if task.service != name]
                self._outstanding[name].clear()
                self._reload_at[name] = time.monotonic() + RELOAD_SECONDS

    def _note(self, name: str, state: State | None = None, detail: str = "") -> None:
        with self._changed:
            before = self._services[name]
            self._services[name] = replace(before, state=state or before.state, detail=detail)
            if self._services[name] != before:
                self._changed.notify_all()
