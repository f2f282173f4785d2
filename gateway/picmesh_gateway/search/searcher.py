"""Answering a query."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from picmesh.errors import Unavailable
from picmesh.v1.service_pb2 import Interpretation
from picmesh_gateway.catalog import copies, images, notes, records, services, sources
from picmesh_gateway.catalog.services import Registry
from picmesh_gateway.index.edition import Edition, read_edition, read_offer, write_offer
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.mapped import IndexUnreadable
from picmesh_gateway.index.nearest import nearest
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.index.scope import Scope
from picmesh_gateway.index.snapshot import Snapshot
from picmesh_gateway.library import Library
from picmesh_gateway.search.facets import count_values
from picmesh_gateway.search.fields import Fields
from picmesh_gateway.search.fusion import Scored
from picmesh_gateway.search.hits import make_hit
from picmesh_gateway.search.panel import Panel
from picmesh_gateway.search.planning import Plan, Planner
from picmesh_gateway.search.query import parse
from picmesh_gateway.search.selection import Selection
from picmesh_gateway.transport.interface import Caller
from picmesh_gateway.views import Answer, Hit, SearchRequest


class NotIndexed(IndexUnreadable):
    pass


class Searcher:
    """Holds no state but caches, and may be used from any thread."""

    def __init__(self, library: Library, caller: Caller) -> None:
        self._catalog = library.catalog
        self._caller = caller
        self._meanings: dict[tuple[str, ...], Interpretation] = {}
        files = Files(library.settings)
        self._own, self._public = IndexReader(files), IndexReader(files)

    def search(
        self, request: SearchRequest, example: bytes | None = None, *, scope: Scope | None = None
    ) -> Answer:
        query = parse(request.q)
        try:
            index, panel = self._open(scope)
        except NotIndexed:
            with self._catalog.read() as connection:
                if images.count_decoded(connection):
                    raise
            return Answer(hits=[], total=0, notices=["Nothing has been indexed yet."])
        plan = Planner(self._catalog, index, panel, scope).plan(query, request, example)
        return self._answer(plan, panel, request, scope)

    def every_match(self, q: str) -> list[str]:
        """The ids of all that pass the filters and, if the query ranks, match it well."""
        index, panel = self._open()
        plan = Planner(self._catalog, index, panel, None).plan(parse(q), SearchRequest(), None)
        selection = Selection(replace(plan, folds_copies=False), panel, self._catalog)
        matches, _ = selection.page(0, 2**31, only_good=True)
        if panel.missing:
            raise Unavailable(" ".join(_notices(panel.missing)))
        return [scored.id for scored in matches]

    def fields(self) -> Fields:
        """The filters that this library has."""
        index, panel = self._open()
        return Fields.of(panel.registry, index.edition)

    def warm_up(self) -> None:
        """Read the whole index once. That brings it in from the disk, and finds any damage."""
        with suppress(Unavailable):  # whoever searches will be told
            index, _ = self._open(thoroughly=True)
            nearest(index, np.ones(index.edition.layout.dimensions, np.float32), index.alive, 1)

    def offer(self, scope: Scope | None) -> None:
        """Have the indexer keep an index for searches in `scope`, in place of any other."""
        with self._catalog.read() as connection:
            if read_offer(connection) == scope:
                return
        with self._catalog.write() as connection:
            write_offer(connection, scope)

    def _open(
        self, scope: Scope | None = None, *, thoroughly: bool = False
    ) -> tuple[Snapshot, Panel]:
        if scope:
            self.offer(scope)  # another server may have withdrawn it
        while True:
            edition, registry = self._current(scope)
            try:
                index = (self._public if scope else self._own).open(edition)
                for segment in index.segments if thoroughly else ():
                    segment.verify()
                return index, Panel(registry, self._caller, self._meanings)
            except IndexUnreadable as error:
                if self._current(scope)[0] != edition:
                    continue  # the indexer has just replaced it
                with self._catalog.write() as connection:
                    notes.put(connection, "verify", True)
                raise IndexUnreadable(f"{error} It will be rebuilt from the catalog.") from error

    def _current(self, scope: Scope | None) -> tuple[Edition, Registry]:
        with self._catalog.read() as connection:
            edition, registry = read_edition(connection), services.load(connection)
        if scope:
            edition = edition.public if edition and edition.offer == scope else None
        if edition is None:
            raise NotIndexed("The search index is being made. Try again in a moment.")
        return edition, registry

    def _answer(
        self, plan: Plan, panel: Panel, request: SearchRequest, scope: Scope | None
    ) -> Answer:
        selection = Selection(plan, panel, self._catalog)
        offset, following = plan.cursor.offset, plan.cursor.offset + request.limit
        page, total = selection.page(offset, request.limit)
        hits = self._hits(plan, page, scope)
        facets = {
            name: count_values(
                plan.index, selection.matches, plan.fields.resolve(name), plan.fields
            )
            for name in request.facets
        }
        missing = dict.fromkeys(panel.missing, "it is not answering") if scope else panel.missing
        notices = _notices(missing)
        if offset == 0 and all(hit.weak for hit in hits):
            notices.append("Nothing matches well." if hits else "Nothing matches.")
        return Answer(
            hits=hits,
            total=total,
            next=str(replace(plan.cursor, offset=following)) if following < total else None,
            facets=facets or None,
            missing=missing,
            notices=notices,
        )

    def _hits(self, plan: Plan, page: Sequence[Scored], scope: Scope | None) -> list[Hit]:
        with self._catalog.read() as connection:
            found = records.load(connection, [s.id for s in page], plan.index.edition.describers)
            known_sources = sources.load(connection)
            others = {} if scope else copies.count_others(connection, found.values())
        if scope:
            found = {image_id: scope.narrow(record) for image_id, record in found.items()}
        # The catalog is ahead of the index: what has just been removed is already left out.
        return [
            make_hit(
                record, scored, plan, known_sources, others.get(record.id, 0), public=bool(scope)
            )
            for scored in page
            if (record := found.get(scored.id)) and record.searchable
        ]


def _notices(missing: dict[str, str]) -> list[str]:
    return [f"Searched without the {name}: {cause}" for name, cause in missing.items()]
