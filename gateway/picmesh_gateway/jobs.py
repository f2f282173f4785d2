"""The gateway's background jobs. Each runs in whichever process holds its lock."""

import logging
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager

from picmesh.errors import PicmeshError
from picmesh_gateway.catalog.locks import Check, Held
from picmesh_gateway.combiner.combiner import Combiner
from picmesh_gateway.combiner.sweeping import sweep
from picmesh_gateway.crawl.driver import Driver
from picmesh_gateway.ingest.watching import Watcher
from picmesh_gateway.library import Job, Library
from picmesh_gateway.transport.choice import open_queue

log = logging.getLogger(__name__)

Steps = Generator[float, None, None]
"""Does a little work at a time, and yields how many seconds it can then rest."""

SWEEP_SECONDS = 30
STOP_SECONDS = 10


def _combining(library: Library, still_locked: Check) -> Steps:
    with closing(open_queue(library.settings)) as queue:
        combiner = Combiner(library, queue)
        sweep_at = 0.0
        while True:
            still_locked()
            combiner.step()
            if time.monotonic() > sweep_at:
                sweep_at = time.monotonic() + (0 if sweep(library) else SWEEP_SECONDS)
            yield 0


def _indexing(library: Library, still_locked: Check) -> Steps:
    from picmesh_gateway.index.indexer import Indexer  # while the workers start

    indexer = Indexer(library, still_locked)
    while True:
        yield 0 if indexer.step() else 0.2


def _watching(library: Library, still_locked: Check) -> Steps:
    with closing(Watcher(library)) as watcher:
        while True:
            still_locked()
            watcher.step()
            yield 0


def _crawling(library: Library, still_locked: Check) -> Steps:
    with closing(Driver(library)) as driver:
        while True:
            still_locked()
            yield driver.step()


_BODIES: dict[Job, Callable[[Library, Check], Steps]] = {
    "combiner": _combining,
    "indexer": _indexing,
    "watcher": _watching,
    "crawler": _crawling,
}


class JobThread(threading.Thread):
    """Stands by until the lock is free, and starts over after an error."""

    def __init__(self, library: Library, job: Job, *, quiet: bool) -> None:
        super().__init__(name=job, daemon=True)
        self._library, self._job, self._quiet = library, job, quiet
        self.stopping = threading.Event()
        self.under_way = threading.Event()
        """Set once the job has been through a step here, or is known to run elsewhere."""
        self.failures: list[str] = []
        """The latest of those since the job last ran well for a while."""
        self.error: Exception | None = None
        """Only the last is kept: its traceback holds all that the job had open."""

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                self._work()
            except Held:
                self.under_way.set()
            except Exception as error:
                self.under_way.clear()
                if not self._quiet and str(error) not in self.failures:
                    expected = isinstance(error, PicmeshError | OSError)
                    log.error(
                        "The %s stopped, and will go on when it can: %s",
                        self._job,
                        error,
                        exc_info=not expected,
                    )
                self.error, self.failures = error, [*self.failures[-9:], str(error)]
            self.stopping.wait(0.5 * max(1, len(self.failures) - 2))

    def _work(self) -> None:
        with self._library.lock(self._job) as check:
            began = time.monotonic()
            with closing(_BODIES[self._job](self._library, check)) as steps:
                for rest in steps:
                    self.under_way.set()
                    if time.monotonic() - began > 30:
                        self.error, self.failures = None, []
                    if self.stopping.wait(rest):
                        return


class Jobs:
    def __init__(self, threads: list[JobThread]) -> None:
        self._threads = threads

    def wait(self, finished: Callable[[], bool]) -> None:
        """Return once `finished`. A job that keeps failing raises its error here."""
        while not (all(thread.under_way.is_set() for thread in self._threads) and finished()):
            for thread in self._threads:
                if (error := thread.error) and len(thread.failures) >= 3:
                    raise error
            time.sleep(0.1)


@contextmanager
def running(library: Library, jobs: Iterable[Job], *, serving: bool = False) -> Iterator[Jobs]:
    """Run `jobs` meanwhile. A server logs their errors; a command meets them in `wait`."""
    threads = [JobThread(library, job, quiet=not serving) for job in jobs]
    for thread in threads:
        thread.start()
    hurried = True
    try:
        yield Jobs(threads)
        hurried = serving
    finally:
        for thread in threads:
            thread.stopping.set()
        # A server must stop promptly, and whatever it is in the middle of can be cut off without
        # harm. A command that has done its work lets each job finish its step.
        deadline = time.monotonic() + (STOP_SECONDS if hurried else 3600)
        for thread in threads:
            thread.join(max(0, deadline - time.monotonic()))
