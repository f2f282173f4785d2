"""A record: everything the catalog holds about one image, read in a few queries for many."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from google.protobuf.wrappers_pb2 import BytesValue
from sqlalchemy import Connection, bindparam, select

from picmesh.errors import NotFound
from picmesh.v1.service_pb2 import Output, Picture, Text, Vector
from picmesh_gateway.catalog import occurrences
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.images import resolve
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.schema import Stage, edits, images, results, table_rows, tasks

# Built once: for a small batch, building a query costs more than running it.
_IMAGES = select(
    *images.c["id", "file_id", "part", "size", "preview", "stage", "revision", "best_copy"]
).where(images.c.id.in_(bindparam("ids")))
_TABLE_ROWS = (
    select(table_rows.c.file_id, table_rows.c.texts)
    .where(table_rows.c.file_id.in_(bindparam("ids")))
    .order_by(table_rows.c.imported_at.desc(), table_rows.c.table)
)
_RESULTS = (
    select(results).where(results.c.image_id.in_(bindparam("ids"))).order_by(*results.primary_key)
)
_TASKS = select(*tasks.c["image_id", "service", "key", "attempts", "failed", "cause"]).where(
    tasks.c.image_id.in_(bindparam("ids"))
)
_EDITS = select(edits).where(edits.c.image_id.in_(bindparam("ids"))).order_by(*edits.primary_key)


@dataclass(frozen=True)
class Stored:
    """One service's result."""

    key: str
    version: str
    digest: str
    output: Output


@dataclass(frozen=True)
class Owed:
    """A task that is waiting, or has failed for good."""

    key: str
    attempts: int
    failed: bool
    cause: str | None


@dataclass
class Record:
    id: str
    file_id: str
    part: int = 0
    size: int = 0
    preview: str | None = None
    stage: Stage = Stage.PLAN
    revision: int = 0
    best_copy: str | None = None
    occurrences: list[Occurrence] = field(default_factory=list)
    results: dict[str, Stored] = field(default_factory=dict)
    tasks: dict[str, Owed] = field(default_factory=dict)
    table_texts: list[Text] = field(default_factory=list)
    edits: dict[str, list[Text]] = field(default_factory=dict)

    @property
    def picture(self) -> Picture | None:
        outputs = (stored.output for stored in self.results.values())
        return next((output.picture for output in outputs if output.HasField("picture")), None)

    def vector(self, space: str) -> Vector | None:
        vectors = (stored.output.vector for stored in self.results.values())
        return next((vector for vector in vectors if vector.values and vector.space == space), None)

    @property
    def describers(self) -> list[str]:
        """The services that gave its size or any words."""
        outputs = ((name, stored.output) for name, stored in self.results.items())
        return [name for name, o in outputs if o.HasField("picture") or o.texts or o.terms]

    @property
    def searchable(self) -> bool:
        return bool(self.preview and self.occurrences)

    @property
    def places(self) -> set[str]:
        """Where its file is: more than one place means exact copies."""
        return {occurrence.place for occurrence in self.occurrences if occurrence.original}

    @property
    def failures(self) -> dict[str, str]:
        return {service: owed.cause or "" for service, owed in self.tasks.items() if owed.failed}

    @cached_property
    def texts(self) -> list[Text]:
        return self.texts_with(self.results)

    def texts_with(self, services: Iterable[str]) -> list[Text]:
        """The picture's words without repeats, those to show first, with what `services` found.

        An edit is a correction, so it replaces the other values of its field.
        """
        found = [
            *self.table_texts,
            *(text for occurrence in self.occurrences for text in occurrence.texts),
            *(
                t
                for name in services
                if name in self.results
                for t in self.results[name].output.texts
            ),
        ]
        edited = (text for texts in self.edits.values() for text in texts)
        distinct: dict[tuple[str, str], Text] = {}
        for text in (*edited, *(text for text in found if text.field not in self.edits)):
            distinct.setdefault((text.field, text.value), text)
        return list(distinct.values())

    def values(self, field: str) -> list[str]:
        return [text.value for text in self.texts if text.field == field]

    def tags(self, field: str) -> list[str]:
        outputs = (stored.output for stored in self.results.values())
        return [tag.value for output in outputs for tag in output.tags if tag.field == field]

    def first(self, field: str) -> str | None:
        return next(iter(self.values(field)), None)


def load(
    connection: Connection, ids: Collection[str], services: Collection[str] | None = None
) -> dict[str, Record]:
    """The records of those of `ids` that exist. Pass at most a few thousand.

    With `services`, the results of all others are left out.
    """
    records: dict[str, Record] = {}
    by_file = defaultdict(list)
    rows = connection.execute(_IMAGES, {"ids": list(ids)}).all()
    for image_id, file_id, part, size, preview, stage, revision, best_copy in rows:
        record = Record(image_id, file_id, part, size, preview, Stage(stage), revision, best_copy)
        records[image_id] = record
        by_file[file_id].append(record)
    if not records:
        return records

    for occurrence in occurrences.of_files(connection, list(by_file)):
        for record in by_file[occurrence.file_id]:
            record.occurrences.append(occurrence)
    for file_id, texts in connection.execute(_TABLE_ROWS, {"ids": list(by_file)}).all():
        for record in by_file[file_id]:
            record.table_texts += texts

    found = {"ids": list(records)}
    chosen = _RESULTS if services is None else _RESULTS.where(results.c.service.in_(services))
    for image_id, service, key, version, digest, output in connection.execute(chosen, found).all():
        records[image_id].results[service] = Stored(key, version, digest, Output.FromString(output))
    for image_id, service, *owed in connection.execute(_TASKS, found).all():
        records[image_id].tasks[service] = Owed(*owed)
    for image_id, name, texts in connection.execute(_EDITS, found).all():
        records[image_id].edits[name] = texts
    return records


def stream(
    connection: Connection, ids: Iterable[str], services: Collection[str] | None = None
) -> Iterator[Record]:
    """Any number of records, in the order of `ids`, without holding them all."""
    for batch in batches(ids):
        yield from filter(None, map(load(connection, batch, services).get, batch))


def every(connection: Connection, services: Collection[str] | None = None) -> Iterator[Record]:
    """The records of all the pictures that can be found."""
    ids = connection.scalars(select(images.c.id).where(images.c.preview > "")).all()
    return (record for record in stream(connection, ids, services) if record.searchable)


def outputs(
    connection: Connection, ids: Collection[str], services: Collection[str]
) -> dict[str, dict[str, Output]]:
    """Only these services' outputs, without their facts, by image and service."""
    found: dict[str, dict[str, Output]] = defaultdict(dict)
    if services:
        chosen = results.c.image_id.in_(ids) & results.c.service.in_(list(services))
        for row in connection.execute(select(results).where(chosen)):
            found[row.image_id][row.service] = _without_facts(row.output)
    return found


def _without_facts(stored: bytes) -> Output:
    """Facts are the slowest part to parse. They are field 1, which this wrapper takes as bytes."""
    sealed = BytesValue.FromString(stored)
    sealed.ClearField("value")
    return Output.FromString(sealed.SerializeToString())  # which keeps the fields it does not know


def find(
    connection: Connection, id_or_prefix: str, services: Collection[str] | None = None
) -> Record:
    """The record of a picture that is in the library now."""
    image_id = resolve(connection, id_or_prefix)
    record = load(connection, [image_id], services)[image_id]
    if not record.occurrences:
        raise NotFound(f"The picture {id_or_prefix} is no longer in the library.")
    return record
