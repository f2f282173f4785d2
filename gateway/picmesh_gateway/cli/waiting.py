"""Waiting for work to be done, by this process or by whichever one holds the locks."""

import time
from abc import ABC, abstractmethod

from sqlalchemy import Connection

from picmesh_gateway.catalog import images, notes, services
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.cli.progress import Meter
from picmesh_gateway.index.edition import read_edition
from picmesh_gateway.jobs import Jobs, running
from picmesh_gateway.library import Library


class Lookout(ABC):
    """Shows how some work is going. Calling it says whether that is finished."""

    def __init__(self, library: Library, meter: Meter) -> None:
        self._catalog, self._meter = library.catalog, meter
        self._look_at = 0.0

    def __call__(self) -> bool:
        if (started := time.monotonic()) < self._look_at:
            return False
        with self._catalog.read() as connection:
            finished = self._look(connection)
        # Counting a large backlog is slow, and must not take the workers' time. Near the end it
        # is quick, so the end is noticed soon.
        self._look_at = started + min(max(0.25, 50 * (time.monotonic() - started)), 5)
        return finished

    @abstractmethod
    def _look(self, connection: Connection) -> bool: ...


class Backlog(Lookout):
    """Finished once no picture is pending."""

    _most = 0

    def _look(self, connection: Connection) -> bool:
        pending, registry = images.count_pending(connection), services.load(connection)
        self._most = max(self._most, pending)
        details = (f"{name}: {s.detail}" for name, s in registry.items() if s.detail and s.active)
        self._meter.show("Indexed", self._most - pending, self._most, "; ".join(details))
        return pending == 0


def finish_backlog(library: Library) -> None:
    with running(library, ["combiner", "indexer"]) as jobs, Meter() as meter:
        jobs.wait(Backlog(library, meter))


def publish_changes(library: Library) -> None:
    """Return once the index shows what has been changed so far, whatever backlog there is."""
    with running(library, ["combiner", "indexer"]) as jobs:
        for stage in (Stage.PLAN, Stage.INDEX):
            _wait_past(library, jobs, stage, time.time())


def repair_index(library: Library) -> None:
    """Return once the index has been checked or rebuilt, as the catalog's notes ask."""
    with running(library, ["indexer"]) as jobs, Meter() as meter:

        def sound() -> bool:
            with library.catalog.read() as connection:
                edition = read_edition(connection)
                if rebuilt := notes.get(connection, "rebuilt"):
                    meter.show("Rebuilt", *rebuilt)
                replaced = edition and edition.generation != notes.get(connection, "rebuild")
                return bool(replaced and not notes.get(connection, "verify"))

        jobs.wait(sound)


def _wait_past(library: Library, jobs: Jobs, stage: Stage, moment: float) -> None:
    def passed() -> bool:
        with library.catalog.read() as connection:
            return not images.any_waiting_since(connection, stage, moment)

    jobs.wait(passed)
