"""Answering a query."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from picmesh.errors import BadInput, Unavailable
from picmesh.v1.service_pb2 import Vector
from picmesh_gateway.catalog import images, notes, records, services, sources
from picmesh_gateway.combiner.on_demand import embed_example
from picmesh_gateway.index import sql
from picmesh_gateway.index.reader import IndexReader, Snapshot
from picmesh_gateway.index.sql import Condition
from picmesh_gateway.index.store import IndexUnreadable, connect, read_edition
from picmesh_gateway.library import Library
from picmesh_gateway.search.cursor import Cursor
from picmesh_gateway.search.fields import Fields
from picmesh_gateway.search.filters import filter_condition, words_condition
from picmesh_gateway.search.fusion import Scored
from picmesh_gateway.search.hits import make_hit
from picmesh_gateway.search.intent import understand
from picmesh_gateway.search.ordering import (
    NEWEST_FIRST,
    Order,
    count_values,
    parse_order,
    sorted_page,
)
from picmesh_gateway.search.query import Filter, Query, parse
from picmesh_gateway.search.ranking import MAX_DEPTH, Intent, rank
from picmesh_gateway.transport.interface import Caller
from picmesh_gateway.views import Answer, Hit, SearchRequest

MAX_EXAMPLES = 16


class NotIndexed(IndexUnreadable):
    pass


@dataclass(frozen=True)
class _Plan:
    """A query, resolved against one edition of the index."""

    index: Snapshot
    fields: Fields
    cursor: Cursor
    where: Condition
    filters: list[str]
    order: Order | None
    intent: Intent
    missing: dict[str, str]

    def good_matches(self) -> list[Scored]:
        ranked, _ = rank(self.index, self.intent, self.where, MAX_DEPTH)
        return [scored for scored in ranked if scored.score >= self.intent.good]


class Searcher:
    """Holds no state but caches, and may be used from any thread."""

    def __init__(self, library: Library, caller: Caller) -> None:
        self._catalog = library.catalog
        self._caller = caller
        self._reader = IndexReader(connect(library.settings))

    def search(self, request: SearchRequest, example: bytes | None = None) -> Answer:
        query = parse(request.q)
        try:
            with self._snapshot() as index:
                return self._answer(self._plan(index, query, request.cursor, example), request)
        except NotIndexed:
            with self._catalog.read() as connection:
                if images.count_decoded(connection):
                    raise
            return Answer(hits=[], total=0, notices=["Nothing has been indexed yet."])

    def every_match(self, q: str) -> list[str]:
        """The ids of all that pass the filters and, if the query ranks, match it well."""
        with self._snapshot() as index:
            plan = self._plan(index, parse(q), None, None)
            if plan.missing:
                raise Unavailable(" ".join(_missing_notices(plan)))
            return [scored.id for scored in _select(plan, 0, 2**31, only_good=True)[0]]

    @contextmanager
    def _snapshot(self) -> Iterator[Snapshot]:
        with self._catalog.read() as connection:
            edition = read_edition(connection)
        if edition is None:
            raise NotIndexed("The search index is being made. Try again in a moment.")
        try:
            yield self._reader.open(edition)
        except IndexUnreadable as error:
            self._reader.open.cache_clear()
            with self._catalog.write() as connection:
                notes.put(connection, "verify", True)
            raise IndexUnreadable(
                f"{error}. It will be checked, and rebuilt if need be."
            ) from error

    def _plan(
        self, index: Snapshot, query: Query, cursor: str | None, example: bytes | None
    ) -> _Plan:
        with self._catalog.read() as connection:
            registry = services.load(connection)
        fields, layout = Fields.of(registry, index.edition), index.edition.layout
        position = Cursor.parse(cursor, layout)

        def values(field: str) -> list[str]:
            return list(index.values(sql.all_of([]), field)["value"].unique().to_pylist())

        named = [replace(given, name=fields.resolve(given.name)) for given in query.filters]
        filters = [given for given in named if given.name not in ("like", "sort")]
        conditions = [filter_condition(given, fields, values) for given in filters]
        where = sql.all_of([*conditions, *map(words_condition, query.words)])
        orders = [parse_order(value, fields) for value in _values_of("sort", named)]
        if len(orders) > 1:
            raise BadInput("sort: takes one field.")

        examples = self._stored_examples(_values_of("like", named), layout.space)
        if example is not None and position.example is None:
            position = replace(position, example=embed_example(self._caller, registry, example))
        if position.example is not None:
            if position.example.space != layout.space:
                raise Unavailable("The index is changing to another model. Try again in a moment.")
            examples.append(position.example)
        intent, missing = understand(query, examples, layout.space, registry, self._caller)
        order = orders[0] if orders else None
        return _Plan(
            index, fields, position, where, list(map(str, filters)), order, intent, missing
        )

    def _stored_examples(self, ids: Sequence[str], space: str) -> list[Vector]:
        if len(ids) > MAX_EXAMPLES:
            raise BadInput(f"like: takes at most {MAX_EXAMPLES} pictures.")
        examples = []
        for image_id in ids:
            with self._catalog.read() as connection:
                record = records.find(connection, image_id)
            if (vector := record.vector(space)) is None:
                raise BadInput(f"like:{image_id} cannot be used: that picture has no vector yet.")
            examples.append(vector)
        return examples

    def _answer(self, plan: _Plan, request: SearchRequest) -> Answer:
        offset = plan.cursor.offset
        page, total = _select(plan, offset, request.limit, only_good=False)
        hits = self._hits(plan, page)
        notices = _missing_notices(plan)
        if offset == 0 and all(hit.weak for hit in hits):
            notices.append("Nothing matches well." if hits else "Nothing matches.")
        following = offset + request.limit
        return Answer(
            hits=hits,
            total=total,
            next=str(replace(plan.cursor, offset=following)) if following < total else None,
            missing=plan.missing,
            notices=notices,
            facets=_facets(plan, request.facets) if request.facets else None,
        )

    def _hits(self, plan: _Plan, page: Sequence[Scored]) -> list[Hit]:
        with self._catalog.read() as connection:
            found = records.load(connection, [scored.id for scored in page])
            known_sources = sources.load(connection)
        # The catalog is ahead of the index: what has just been removed is already left out.
        return [
            make_hit(record, scored, plan.intent, plan.filters, known_sources)
            for scored in page
            if (record := found.get(scored.id)) and record.searchable
        ]


def _select(plan: _Plan, offset: int, limit: int, *, only_good: bool) -> tuple[list[Scored], int]:
    """One page, and the length of the whole list."""
    if not plan.intent.ranks:
        total = plan.index.count(plan.where)
        ids = sorted_page(plan.index, plan.where, plan.order or NEWEST_FIRST, offset, limit)
        return [Scored(image_id, 0, None) for image_id in ids], total
    if plan.order is None and not only_good:
        ranked, total = rank(plan.index, plan.intent, plan.where, min(offset + limit, MAX_DEPTH))
        return ranked[offset:], total
    # In any other order the weak matches would mingle with the good ones, so they are left out.
    good = {scored.id: scored for scored in plan.good_matches()}
    if plan.order is None:
        return list(good.values())[offset : offset + limit], len(good)
    ids = sorted_page(plan.index, sql.among(good), plan.order, offset, limit)
    return [good[image_id] for image_id in ids], len(good)


def _facets(plan: _Plan, names: Sequence[str]) -> dict[str, dict[str, int]]:
    where = sql.among(s.id for s in plan.good_matches()) if plan.intent.ranks else plan.where
    return {
        name: count_values(plan.index, where, plan.fields.resolve(name), plan.fields)
        for name in names
    }


def _values_of(name: str, filters: Sequence[Filter]) -> list[str]:
    chosen = [given for given in filters if given.name == name]
    if any(given.negated for given in chosen):
        raise BadInput(f"{name}: cannot be negated.")
    return [value for given in chosen for value in given.values]


def _missing_notices(plan: _Plan) -> list[str]:
    return [f"Searched without the {name}: {cause}" for name, cause in plan.missing.items()]
