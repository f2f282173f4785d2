"""Scanning a source: every folder is reconciled, and then what has vanished is forgotten."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace

from picmesh.errors import NotFound
from picmesh.locations import S3, child, display, lineage
from picmesh_gateway.catalog import occurrences, sources, work
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.occurrences import UNREPORTED, Occurrence
from picmesh_gateway.ingest import bucket, disk
from picmesh_gateway.ingest.listing import EMPTY, Listing
from picmesh_gateway.ingest.reconciling import Reconciler
from picmesh_gateway.library import Library

SAVE_BATCH = 64


def why_offline(location: str) -> str | None:
    return (bucket.why_offline if location.startswith(S3) else disk.why_offline)(location)


def walk(location: str, wanted: Callable[[str], bool] = lambda _: True) -> Iterable[Listing]:
    return (bucket.walk if location.startswith(S3) else disk.walk)(location, wanted)


def require_readable(location: str) -> None:
    if (cause := why_offline(location)) not in (None, EMPTY):
        raise NotFound(f"Cannot read {display(location)}: {cause}.")


def register(library: Library, location: str) -> None:
    """Make `location` a source, unless one already covers it."""
    with library.catalog.read() as connection:
        if location in sources.covering(connection, location):
            return  # even if it is offline
    require_readable(location)
    with library.catalog.write() as connection:
        # Naming again the very file, folder or source that was removed brings it back.
        if occurrences.all_removed(connection, location):
            for batch in occurrences.batches_under(connection, location):
                occurrences.forget(connection, batch)
        if not sources.covering(connection, location):
            sources.adopt(connection, location)


@dataclass
class Scan:
    library: Library
    settle_seconds: float = 0
    on_progress: Callable[[int], None] = lambda _: None
    """Called with the number of pictures found so far."""

    found: int = 0
    unsettled: set[str] = field(default_factory=set)
    """The locations of files that were still changing."""

    def run(self, root: str, changed: Collection[str] = ()) -> None:
        """Scan `root`, which is a source or lies in one: all of it, or the `changed` locations."""
        changed = set(changed) or {root}
        wanted = _toward(changed)
        offline = self._check_sources(root)
        if root in offline:
            return
        # What is `spared` could not be looked at, so all that the catalog knows below it stands.
        seen, spared, lost = set(), set(offline), []
        for listing in walk(root, lambda folder: folder not in offline and wanted(folder)):
            seen.add(listing.folder)
            spared.update(child(listing.folder, name) for name in listing.unseen)
            if listing.error:
                spared.add(listing.folder)
            lost += self.reconcile(listing)
        # A drive that was unplugged during the scan has not lost its files.
        spared |= self._check_sources(root)
        with self.library.catalog.write() as connection:
            known = {f for each in changed for f in occurrences.folders_under(connection, each)}
            for folder in known - seen:
                if spared.isdisjoint(lineage(folder)):
                    lost += occurrences.in_folder(connection, folder)
            occurrences.forget(
                connection, [o for o in lost if spared.isdisjoint(lineage(o.location))]
            )
            work.retry_transient(connection, root)

    def reconcile(self, listing: Listing, *, notify: bool = False) -> list[Occurrence]:
        """Save what is new or changed in `listing`, and return what it no longer holds.

        With `notify`, each such file's fate is published as an event.
        """
        catalog = self.library.catalog
        if listing.error:
            with catalog.write() as connection:
                unreadable = Occurrence(listing.folder, listing.folder, problem=listing.error)
                occurrences.save(connection, [unreadable], {})
            return []
        starting = listing.starting and child(listing.folder, listing.starting)
        with catalog.read() as connection:
            known = occurrences.in_folder(connection, listing.folder, starting)
        by_location = {occurrence.location: occurrence for occurrence in known}
        folder = Reconciler(listing, by_location, self.settle_seconds)
        for done, batch in enumerate(batches(folder.changes(), SAVE_BATCH)):
            with catalog.write() as connection:
                occurrences.save(
                    connection, list(map(_reporting, batch)) if notify else batch, folder.sizes
                )
            folder.sizes.clear()
            self.on_progress(self.found + done * SAVE_BATCH + len(batch))
        for name in listing.mounts:
            with catalog.write() as connection:
                sources.save(connection, child(listing.folder, name))
        self.found += len(folder.names)
        self.on_progress(self.found)
        self.unsettled |= folder.unsettled
        return [_reporting(o) for o in folder.lost()] if notify else folder.lost()

    def _check_sources(self, root: str) -> set[str]:
        """Note which of the sources at and below `root` can be reached. Returns the others."""
        with self.library.catalog.read() as connection:
            before = sources.under(connection, root)
        now = {source: why_offline(source) for source in before}
        if now != before:
            with self.library.catalog.write() as connection:
                for source in now.keys() & sources.under(connection, root).keys():
                    sources.save(connection, source, now[source])
        return {source for source, cause in now.items() if cause}


def _toward(changed: set[str]) -> Callable[[str], bool]:
    """Accepts the folders that lead to a changed location, and those below one."""
    leading = {folder for location in changed for folder in lineage(location)}
    return lambda folder: folder in leading or not changed.isdisjoint(lineage(folder))


def _reporting(occurrence: Occurrence) -> Occurrence:
    return replace(occurrence, key=display(occurrence.location), reported=UNREPORTED)
