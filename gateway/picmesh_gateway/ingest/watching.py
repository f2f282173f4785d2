"""Keeping every source current: at once where the system reports changes, and by rescans."""

import logging
import time
from collections.abc import Generator, Iterable
from pathlib import Path

import watchfiles

from picmesh.locations import FILE, address_of, escape, lineage, parent, within
from picmesh_gateway.catalog import sources
from picmesh_gateway.catalog.sources import Sources
from picmesh_gateway.ingest.listing import EMPTY, is_clutter
from picmesh_gateway.ingest.scanning import Scan, why_offline
from picmesh_gateway.library import Library

log = logging.getLogger(__name__)

SETTLE_SECONDS = 2
RECHECK_SECONDS = 5  # between looks at whether drives have come or gone

Changes = Generator[set[tuple[watchfiles.Change, str]], None, None]


class Watcher:
    """Network shares and buckets report nothing, so the rescan is what guarantees the result."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._rescan_at: dict[str, float] = {}
        self._recheck_at = 0.0
        self._watched: list[str] = []
        self._changes: Changes | None = None
        self._unsettled: set[str] = set()

    def step(self) -> None:
        """Takes about a second if nothing happens."""
        with self._library.catalog.read() as connection:
            known = sources.load(connection)
        # The watch begins before the first scan, so that nothing falls between them.
        changed = self._await_changes(known) | self._unsettled | self._come_or_gone(known)
        scan = Scan(self._library, SETTLE_SECONDS)
        for root in (
            source for source in known if known.keys().isdisjoint(lineage(parent(source)))
        ):
            if time.monotonic() >= self._rescan_at.get(root, 0):
                scan.run(root)
                self._rescan_at[root] = time.monotonic() + self._library.settings.rescan_interval
            elif inside := {location for location in changed if within(location, root)}:
                scan.run(root, inside)
        self._unsettled = scan.unsettled

    def close(self) -> None:
        if self._changes:
            self._changes.close()
        self._changes = None

    def _come_or_gone(self, known: Sources) -> set[str]:
        if time.monotonic() < self._recheck_at:
            return set()
        self._recheck_at = time.monotonic() + RECHECK_SECONDS
        cheap = {s: cause for s, cause in known.items() if cause or s.startswith(FILE)}
        return {s for s, cause in cheap.items() if bool(why_offline(s)) != bool(cause)}

    def _await_changes(self, known: Sources) -> set[str]:
        # An empty folder counts as offline, yet is watched for its first picture.
        local = [s for s, cause in known.items() if s.startswith(FILE) and cause in (None, EMPTY)]
        if local != self._watched:
            self.close()
            self._watched = local
            self._rescan_at = {s: at for s, at in self._rescan_at.items() if s not in local}
            self._changes = _watch(local) if local else None
        if self._changes is None:
            time.sleep(1)
            return set()
        try:
            return {FILE + escape(Path(path).as_posix()) for _, path in next(self._changes)}
        except RuntimeError:  # watchfiles gives up at a name that is not UTF-8
            self._watched = []
        except (OSError, UnicodeError) as error:  # too many folders for inotify, say
            log.warning("Changes will be noticed only by the regular rescan: %s", error)
            self._changes = None
        return set()


def _watch(locations: Iterable[str]) -> Changes:
    return watchfiles.watch(
        *map(address_of, locations),
        watch_filter=lambda _, path: not is_clutter(Path(path).name),
        rust_timeout=1000,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
