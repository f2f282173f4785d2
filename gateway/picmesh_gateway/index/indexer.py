"""The indexer: the index's single writer. It follows the catalog, and starts over if it must."""

import logging
import math
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from picmesh.v1.ingest_pb2 import Event
from picmesh_gateway.catalog import images, notes, occurrences, records, services, sources, work
from picmesh_gateway.catalog.locks import Check
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.copies.grouping import Grouper
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.index.rows import Layout, number_fields
from picmesh_gateway.index.scope import Scope
from picmesh_gateway.index.store import (
    Edition,
    IndexUnreadable,
    connect,
    read_edition,
    read_offer,
    write_edition,
)
from picmesh_gateway.index.writer import KEEP_OLD_VERSIONS, TableWriter
from picmesh_gateway.library import Library

log = logging.getLogger(__name__)

BATCH = 1000
COMMITS_BEFORE_UPKEEP = 32
QUIET_SECONDS = 5
LONGEST_REST = 3  # seconds
TIME_SHARE = 0.02  # of one core, while services still need the processor


class Indexer:
    def __init__(self, library: Library, still_locked: Check) -> None:
        self._catalog = library.catalog
        self._settings = library.settings
        self._database = connect(library.settings)
        self._still_locked = still_locked
        self._grouper = Grouper(library)
        self._writer: TableWriter | None = None
        self._rest_until = 0.0
        self._upkeep_at = math.inf

    def step(self) -> bool:
        """Write what has changed. Returns whether more is waiting."""
        with self._catalog.read() as connection:
            if time.monotonic() < self._rest_until and work.any_waiting(connection):
                return False
            changed = images.at_stage(connection, Stage.INDEX, BATCH)
        writer = self._open()
        if changed:
            started = time.monotonic()
            self._update(writer, changed)
            now = time.monotonic()
            rest = min((now - started) / TIME_SHARE, LONGEST_REST) if len(changed) < BATCH else 0
            self._rest_until = now + rest
            self._upkeep_at = now + QUIET_SECONDS
        if writer.commits >= COMMITS_BEFORE_UPKEEP or time.monotonic() >= self._upkeep_at:
            self.upkeep()
        return len(changed) == BATCH

    def upkeep(self) -> None:
        if (writer := self._writer) is None or self._upkeep_at == math.inf:
            return
        # Once more a little later, to prune the versions that this round must still keep.
        later = time.monotonic() + KEEP_OLD_VERSIONS.total_seconds() + 5
        self._upkeep_at = later if writer.commits else math.inf
        with self._writing():
            writer.upkeep()
        with self._catalog.write() as connection:
            write_edition(connection, writer.edition)

    def _open(self) -> TableWriter:
        with self._catalog.read() as connection:
            registry = services.load(connection)
            edition, offer = read_edition(connection), read_offer(connection)
            condemned = notes.get(connection, "rebuild")
            suspect = notes.get(connection, "verify")
        layout, numbers = Layout.for_services(registry), number_fields(registry)
        if (
            not edition
            or (edition.layout, edition.offer) != (layout, offer)
            or edition.table == condemned
        ):
            self._writer = None
        elif self._writer is None or suspect:
            self._writer = self._reopen(edition, thoroughly=bool(suspect))
        self._writer = self._writer or self._rebuild(layout, numbers, offer)
        self._writer.add_numbers(numbers)
        if suspect or self._writer.edition != edition:
            with self._catalog.write() as connection:
                write_edition(connection, self._writer.edition)
                notes.put(connection, "verify", False)
        return self._writer

    def _reopen(self, edition: Edition, *, thoroughly: bool) -> TableWriter | None:
        """The table that the catalog names, if it is sound."""
        try:
            self._database = connect(self._settings)  # without what has been cached
            writer = TableWriter(self._database, edition)
            for found, noted in zip(writer.edition.tables, edition.tables, strict=True):
                if found.version < noted.version:
                    raise IndexUnreadable("It is older than the catalog.")
                if thoroughly:
                    IndexReader(self._database).open(found).verify()
        except IndexUnreadable as error:
            log.warning("Rebuilding the index from the catalog. %s", error)
            return None
        return writer

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._still_locked()
        try:
            yield
        except IndexUnreadable:
            with self._catalog.write() as connection:
                notes.put(connection, "verify", True)
            raise

    def _update(self, writer: TableWriter, image_ids: Sequence[str]) -> None:
        self._grouper.update(image_ids)
        with self._catalog.read() as connection:
            found = records.load(connection, image_ids).values()
            roots = list(sources.load(connection))
        with self._writing():
            if batch := [record for record in found if record.searchable]:
                writer.write(batch, roots)
            if gone := [record.id for record in found if record.preview and not record.searchable]:
                writer.delete(gone)
        with self._catalog.write() as connection:
            write_edition(connection, writer.edition)
            _settle(connection, found)

    def _rebuild(self, layout: Layout, numbers: Sequence[str], offer: Scope | None) -> TableWriter:
        """Fill a new table while searches go on reading the old one, then switch over."""
        writer = TableWriter.create(self._database, layout, numbers, offer)
        last, done = "", 0
        with self._catalog.read() as connection:
            total = images.count_decoded(connection)
        while True:
            with self._catalog.read() as connection:
                image_ids = images.decoded_after(connection, last, 2 * BATCH)
                found = records.load(connection, image_ids).values()
                roots = list(sources.load(connection))
            if not image_ids:
                break
            if batch := [record for record in found if record.searchable]:
                writer.write(batch, roots, all_new=True)
            last, done = image_ids[-1], done + len(batch)
            with self._catalog.write() as connection:
                notes.put(connection, "rebuilt", (done, total))
        writer.upkeep()
        self._still_locked()
        with self._catalog.write() as connection:
            write_edition(connection, writer.edition)
            notes.put(connection, "rebuilt", None)
        in_use = {each.table for each in writer.edition.tables}
        for name in self._database.list_tables().tables:
            if name.startswith("pictures-") and name not in in_use:
                self._database.drop_table(name)
        return writer


def _settle(connection: Connection, indexed: Collection[Record]) -> None:
    """Note how far each image has come, and tell the callers who pushed those that are finished."""
    revisions = images.revisions(connection, [record.id for record in indexed])
    stages = {}
    for record in (record for record in indexed if revisions.get(record.id) == record.revision):
        if record.stage != Stage.INDEX:
            continue  # it changed just before it was read, and has yet to be planned
        stage = stages[record.id] = _stage_after_indexing(record)
        if stage in (Stage.DONE, Stage.FAILED) and record.part == 0:
            kind = Event.KIND_INDEXED if stage == Stage.DONE else Event.KIND_FAILED
            for occurrence in record.occurrences:
                occurrences.report(
                    connection, occurrence, Event(kind=kind, failures=record.failures)
                )
    images.advance(connection, stages)


def _stage_after_indexing(record: Record) -> Stage:
    if not record.occurrences:
        return Stage.GONE
    if not all(owed.failed for owed in record.tasks.values()):
        return Stage.WORKING
    return Stage.FAILED if record.tasks else Stage.DONE
