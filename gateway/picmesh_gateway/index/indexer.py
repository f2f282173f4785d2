"""The indexer: the index's single writer. It follows the catalog, and starts over if it must."""

import logging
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
from picmesh_gateway.index.edition import Edition, read_edition, read_offer, write_edition
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.mapped import IndexUnreadable
from picmesh_gateway.index.rows import Layout, number_fields
from picmesh_gateway.index.scope import Scope
from picmesh_gateway.index.writer import IndexWriter
from picmesh_gateway.library import Library

log = logging.getLogger(__name__)

BATCH = 1000
LONGEST_REST = 3  # seconds
TIME_SHARE = 0.02  # of one core, while services still need the processor


class Indexer:
    """After an error it must be replaced: it may be ahead of the catalog."""

    def __init__(self, library: Library, still_locked: Check) -> None:
        self._catalog = library.catalog
        self._files = Files(library.settings)
        self._still_locked = still_locked
        self._grouper = Grouper(library)
        self._writer: IndexWriter | None = None
        self._rest_until = 0.0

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
        return len(changed) == BATCH

    def _open(self) -> IndexWriter:
        with self._catalog.read() as connection:
            registry = services.load(connection)
            edition, offer = read_edition(connection), read_offer(connection)
            condemned = notes.get(connection, "rebuild")
            suspect = notes.get(connection, "verify")
        layout = Layout.for_services(registry)
        if (
            not edition
            or (edition.layout, edition.offer) != (layout, offer)
            or edition.generation == condemned
        ):
            self._writer = None
        elif self._writer is None or suspect:
            self._writer = self._reopen(edition, thoroughly=bool(suspect))
        self._writer = self._writer or self._rebuild(layout, offer, edition)
        self._writer.name_numbers(number_fields(registry))
        if suspect or self._writer.edition != edition:
            with self._committing(self._writer) as connection:
                notes.put(connection, "verify", False)
                notes.put(connection, "rebuilt", None)
        return self._writer

    def _reopen(self, edition: Edition, *, thoroughly: bool) -> IndexWriter | None:
        """The index that the catalog names, if it is sound."""
        try:
            writer = IndexWriter(self._files, edition)
            if thoroughly:
                writer.verify()
        except IndexUnreadable as error:
            log.warning("Rebuilding the index from the catalog. %s", error)
            return None
        self._still_locked()
        self._files.keep_only(edition.files)  # a write that failed may have left some
        return writer

    @contextmanager
    def _committing(self, writer: IndexWriter) -> Iterator[Connection]:
        self._still_locked()
        with self._catalog.write() as connection:
            write_edition(connection, writer.edition)
            yield connection
        # Searches that are under way keep what they have mapped.
        self._files.keep_only(writer.edition.files)

    def _update(self, writer: IndexWriter, image_ids: Sequence[str]) -> None:
        self._grouper.update(image_ids)
        found, roots = self._load(image_ids)
        batch = [record for record in found if record.searchable]
        gone = [record.id for record in found if record.preview and not record.searchable]
        try:
            if batch or gone:
                writer.write(batch, roots, gone)
        except IndexUnreadable:
            with self._catalog.write() as connection:
                notes.put(connection, "verify", True)
            raise
        with self._committing(writer) as connection:
            _settle(connection, found)

    def _rebuild(self, layout: Layout, offer: Scope | None, old: Edition | None) -> IndexWriter:
        """Fill a new index, while searches go on reading the old one."""
        writer = IndexWriter.create(self._files, layout, offer)
        last, done = "", 0
        with self._catalog.read() as connection:
            total = images.count_decoded(connection)
        while True:
            self._still_locked()
            self._files.keep_only(writer.edition.files | (old.files if old else set()))
            with self._catalog.read() as connection:
                image_ids = images.decoded_after(connection, last, BATCH)
            if not image_ids:
                return writer
            found, roots = self._load(image_ids)
            writer.write(batch := [record for record in found if record.searchable], roots, ())
            last, done = image_ids[-1], done + len(batch)
            with self._catalog.write() as connection:
                notes.put(connection, "rebuilt", (done, total))

    def _load(self, image_ids: Sequence[str]) -> tuple[Collection[Record], list[str]]:
        with self._catalog.read() as connection:
            return records.load(connection, image_ids).values(), list(sources.load(connection))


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
