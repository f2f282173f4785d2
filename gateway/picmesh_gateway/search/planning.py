"""Resolving a request against one edition of the index: filters, order, examples and marks."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from picmesh.errors import BadInput, NotFound, Unavailable
from picmesh.v1.service_pb2 import Box, Clause, Interpretation, Space, Subject, Vector
from picmesh.vectors import pack
from picmesh_gateway.catalog import images, records
from picmesh_gateway.catalog.database import Catalog
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.services import Known
from picmesh_gateway.combiner.on_demand import embed_example, vector_giver
from picmesh_gateway.combiner.planning import make_subject
from picmesh_gateway.index.arrays import Mask
from picmesh_gateway.index.scope import Scope
from picmesh_gateway.index.snapshot import Snapshot
from picmesh_gateway.index.sorting import Order
from picmesh_gateway.search.cursor import Cursor
from picmesh_gateway.search.fields import Fields
from picmesh_gateway.search.filters import (
    all_of,
    filter_condition,
    meaning_condition,
    words_condition,
)
from picmesh_gateway.search.intent import Intent, form_intent
from picmesh_gateway.search.ordering import parse_order
from picmesh_gateway.search.panel import Panel, Reading
from picmesh_gateway.search.query import Filter, Query
from picmesh_gateway.search.terms import find_terms
from picmesh_gateway.search.word_scores import WordScores, score_words
from picmesh_gateway.views import SearchRequest

MAX_EXAMPLES = 16

_DIRECTIVES = ("like", "sort", "copies")
_FRACTION = re.compile(r"\d?\.?\d{1,20}")


@dataclass(frozen=True)
class Plan:
    index: Snapshot
    fields: Fields
    cursor: Cursor
    where: Mask
    filters: list[str]
    by_words: bool
    """Whether the weights of the words alone rank it. `order` then breaks the ties."""
    order: Order | None
    folds_copies: bool
    intent: Intent
    words: WordScores | None
    second_looks: list[Reading]


class Planner:
    """For one request."""

    def __init__(
        self, catalog: Catalog, index: Snapshot, panel: Panel, scope: Scope | None
    ) -> None:
        self._catalog, self._index, self._panel, self._scope = catalog, index, panel, scope
        fields = Fields.of(panel.registry, index.edition)
        self._fields = fields.public() if scope else fields
        self._space = Space(name=index.edition.layout.space)
        if giver := vector_giver(panel.registry):
            self._space.alike = giver.description.space.alike
        self._readings: list[Reading] = []  # of filters, parts and marks

    def plan(self, query: Query, request: SearchRequest, example: bytes | None) -> Plan:
        text = query.text()
        named = [replace(given, name=self._fields.resolve(given.name)) for given in query.filters]
        filters = [given for given in named if given.name not in _DIRECTIVES]
        conditions = [self._condition(given, text) for given in filters]
        by_words, order = self._order(_values_of("sort", named), text)
        copies = {value.lower() for value in _values_of("copies", named)}
        if copies - {"all"}:
            raise BadInput("copies: takes only `all`, which shows each copy as a hit of its own.")

        cursor = self._with_example(
            Cursor.parse(request.cursor, self._index.edition.layout), example
        )
        liked = self._liked([given for given in named if given.name == "like"], text)
        examples = [*map(self._vector_of, liked), *filter(None, [cursor.example])]
        with ThreadPoolExecutor(1) as meanwhile:  # encoding the words leaves a core half idle
            words = meanwhile.submit(lambda: score_words(self._index, find_terms(text).stems))
            wanted = self._read_words(text)
        intent = form_intent(
            text,
            wanted,
            self._read_words(query.text(negated=True)) if text or examples else [],
            examples,
            [reading.meaning for reading in self._readings],
            self._space,
        )
        if request.relevant or request.irrelevant:
            conditions += self._read_marks(request, text, intent, liked)
        conditions += (words_condition(self._index, each) for each in query.words)
        return Plan(
            self._index,
            self._fields,
            cursor,
            all_of(self._index, conditions),
            list(map(str, filters)),
            by_words,
            order,
            not copies,
            intent,
            words.result(),
            [reading for reading in self._readings if reading.meaning.HasField("rescoring")],
        )

    def _order(self, keys: Sequence[str], text: str) -> tuple[bool, Order | None]:
        by_words = bool(keys) and keys[0].lower() == "words"
        if by_words and not text:
            raise BadInput("sort:words needs words to search for.")
        if len(orders := [parse_order(key, self._fields) for key in keys[by_words:]]) > 1:
            raise BadInput("sort: takes one field, or `words` and then one.")
        return by_words, orders[0] if orders else None

    def _condition(self, given: Filter, text: str) -> Mask | None:
        """A filter's plain meaning also stands in for a service that is away."""
        plain = filter_condition(self._index, given, self._fields)
        service = self._fields.interpreters.get(given.name)
        if service is None or given.values == ("*",):
            return plain
        ids = [value for value in given.values if images.ID_OR_PREFIX.fullmatch(value)]
        clause = Clause(
            text=text,
            field=given.name,
            negated=given.negated,
            values=[value for value in given.values if value not in ids],
            examples=self._subjects(service, self._records(ids)),
        )
        try:
            reading = self._panel.interpret(service, clause)
        except BadInput as error:
            raise BadInput(f"The filter {given} cannot be used: {error}") from None
        if reading is None:
            return plain
        if not given.negated:
            self._readings.append(reading)
        elif not reading.narrows:
            raise BadInput(f"{given} cannot be negated: that value is not in the vocabulary.")
        if not reading.narrows:
            return None
        condition = meaning_condition(self._index, reading.meaning)
        if given.name in self._fields.texts:  # a caption table has a column of the same name
            condition |= ~plain if given.negated else plain
        return ~condition if given.negated else condition

    def _read_words(self, text: str) -> list[Interpretation]:
        services = self._panel.offering(lambda description: text and description.interprets)
        # One that cannot run has given nothing to rank by. Only the encoder is then missed.
        able = (s for s in services if s.active or s.description.HasField("space"))
        readings = (self._panel.interpret(service, Clause(text=text)) for service in able)
        return [reading.meaning for reading in readings if reading]

    def _with_example(self, cursor: Cursor, example: bytes | None) -> Cursor:
        if example is None or cursor.example is not None:
            return cursor
        vector = embed_example(self._panel.caller, self._panel.registry, example)
        if vector.space != self._space.name:
            raise Unavailable("The index is changing to another model. Try again in a moment.")
        return replace(cursor, example=vector)

    def _liked(self, filters: Sequence[Filter], text: str) -> list[Record]:
        """The examples that are whole pictures. A part becomes a service's reading."""
        _values_of("like", filters)
        whole: list[str] = []
        for given in filters:
            image_id, at, box = ",".join(given.values).partition("@")
            if not at:
                whole += given.values
                continue
            record = self._records([image_id])
            service = next(self._panel.offering(lambda description: description.takes_parts), None)
            if service is None:
                raise BadInput("Searching by a part needs a service that is switched off.")
            clause = Clause(text=text, examples=self._subjects(service, record), box=_box(box))
            if reading := self._panel.interpret(service, clause):
                self._readings.append(reading)
            else:
                whole.append(image_id)
        if len(whole) > MAX_EXAMPLES:
            raise BadInput(f"like: takes at most {MAX_EXAMPLES} pictures.")
        return self._records(whole)

    def _read_marks(
        self, request: SearchRequest, text: str, intent: Intent, liked: Sequence[Record]
    ) -> list[Mask | None]:
        service = next(self._panel.offering(lambda description: description.takes_marks), None)
        if service is None:
            raise BadInput("Marks need a service that is switched off.")
        relevant, irrelevant = self._records(request.relevant), self._records(request.irrelevant)
        if {record.id for record in relevant} & {record.id for record in irrelevant}:
            raise BadInput("A picture is marked both relevant and irrelevant.")
        clause = Clause(
            text=text,
            relevant=self._subjects(service, relevant),
            irrelevant=self._subjects(service, irrelevant),
            examples=self._subjects(service, liked),
        )
        if intent.vector is not None and intent.vector.any():
            clause.aim.CopyFrom(pack(intent.vector, self._space.name))
        if (reading := self._panel.interpret(service, clause)) is None:
            return []
        self._readings.append(reading)
        return [meaning_condition(self._index, reading.meaning)] if reading.narrows else []

    def _records(self, ids: Sequence[str]) -> list[Record]:
        if not ids:
            return []
        with self._catalog.read() as connection:
            try:
                full = [i if len(i) == 64 else images.resolve(connection, i) for i in ids]
            except NotFound:
                full = list(ids)
            found = records.load(connection, [i for i in full if images.ID_OR_PREFIX.fullmatch(i)])
        seen = {i: self._scope.narrow(r) if self._scope else r for i, r in found.items()}
        for written, image_id in zip(ids, full, strict=True):
            if not (image_id in seen and seen[image_id].searchable):
                raise NotFound(f"No picture has the id {written!r}.")
        return [seen[image_id] for image_id in dict.fromkeys(full)]

    def _subjects(self, service: Known, pictures: Sequence[Record]) -> list[Subject]:
        return [make_subject(service.description, each, self._space.name) for each in pictures]

    def _vector_of(self, record: Record) -> Vector:
        if (vector := record.vector(self._space.name)) is None:
            raise BadInput(f"like:{record.id[:12]} cannot be used: the picture has no vector yet.")
        return vector


def _values_of(name: str, filters: Sequence[Filter]) -> list[str]:
    chosen = [given for given in filters if given.name == name]
    if any(given.negated for given in chosen):
        raise BadInput(f"{name}: cannot be negated.")
    return [value for given in chosen for value in given.values]


def _box(written: str) -> Box:
    parts = written.split(",")
    if len(parts) == 4 and all(map(_FRACTION.fullmatch, parts)):
        x, y, width, height = map(float, parts)
        if width > 0 and height > 0 and max(x + width, y + height) <= 1.01:
            return Box(x=x, y=y, width=width, height=height)
    raise BadInput(
        "A part is written like:ID@x,y,w,h, in fractions of the picture: @0.5,0,0.5,0.25"
    )
