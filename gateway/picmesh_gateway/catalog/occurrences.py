"""Occurrences: the places where files were found, with the words found there."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Column, ColumnElement, Connection, bindparam, func, select

from picmesh.locations import display
from picmesh.v1.ingest_pb2 import Event
from picmesh.v1.service_pb2 import Text
from picmesh_gateway.catalog import discards, images, outbox, successions
from picmesh_gateway.catalog.database import batches, upsert
from picmesh_gateway.catalog.schema import occurrences

UNREPORTED = "nothing"

_OF_FILES = (
    select(occurrences)
    .where(occurrences.c.file_id.in_(bindparam("ids")), ~occurrences.c.removed)
    .order_by(occurrences.c.location)
)


@dataclass(frozen=True)
class Occurrence:
    """A row of `schema.occurrences`, which explains the fields."""

    location: str
    folder: str | None = None
    file_id: str | None = None
    original: str | None = None
    stamp: str | None = None
    sidecar_stamp: str | None = None
    texts: Sequence[Text] = ()
    problem: str | None = None
    removed: bool = False
    key: str | None = None
    sequence: int = 0
    reported: str | None = None
    page: str | None = None

    @property
    def place(self) -> str:
        """The location of the picture itself, without that of its web page."""
        return self.location.partition(" ")[0] if self.page else self.location

    @property
    def shown(self) -> str:
        """A path, an address or a URL, for people."""
        return self.place if self.page else display(self.location)


def below(column: Column[str], folder: str) -> ColumnElement[bool]:
    """`column` is `folder` or lies below it, as one range of an index. "0" comes after "/"."""
    in_range = (column >= folder) & (column < folder + "0")
    return in_range & (func.substr(column, len(folder) + 1, 1).in_(["", "/"]))


def _where(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Occurrence]:
    query = select(occurrences).where(*conditions).order_by(occurrences.c.location)
    return (Occurrence(*row) for row in connection.execute(query))


def at(connection: Connection, locations: Iterable[str]) -> dict[str, Occurrence]:
    return {
        occurrence.location: occurrence
        for batch in batches(locations)
        for occurrence in _where(connection, occurrences.c.location.in_(batch))
    }


def in_folder(connection: Connection, folder: str, starting: str = "") -> list[Occurrence]:
    """Those directly in `folder`, whose location has the prefix `starting`."""
    location = occurrences.c.location  # not BETWEEN, in which PostgreSQL takes no collation
    prefixed = (location >= starting) & (location <= (starting or folder + "/") + "\U0010ffff")
    return list(_where(connection, occurrences.c.folder == folder, prefixed))


def under(connection: Connection, location: str) -> Iterator[Occurrence]:
    return _where(connection, below(occurrences.c.location, location))


def batches_under(connection: Connection, location: str) -> Iterator[list[Occurrence]]:
    """The same for a caller that changes them as it goes."""
    inside = select(occurrences.c.location).where(below(occurrences.c.location, location))
    for batch in batches(connection.scalars(inside).all()):
        yield list(at(connection, batch).values())


def all_removed(connection: Connection, location: str) -> bool:
    """Whether nothing at or below `location` is in the library."""
    inside = select(occurrences.c.location).where(below(occurrences.c.location, location))
    return connection.scalar(inside.where(~occurrences.c.removed).limit(1)) is None


def files_under(connection: Connection, location: str) -> dict[str, str]:
    """The id of the file at each location, removed ones included."""
    return _files(connection, below(occurrences.c.location, location))


def every_file(connection: Connection) -> dict[str, str]:
    """The id of the file at each location in the library."""
    return _files(connection, ~occurrences.c.removed)


def _files(connection: Connection, condition: ColumnElement[bool]) -> dict[str, str]:
    query = select(occurrences.c.location, occurrences.c.file_id).where(condition)
    rows = connection.execute(query.order_by(occurrences.c.location))
    return {location: file_id for location, file_id in rows if file_id}


def of_files(connection: Connection, file_ids: Collection[str]) -> list[Occurrence]:
    """Where these files are now."""
    return [
        Occurrence(*row) for row in connection.execute(_OF_FILES, {"ids": list(file_ids)}).all()
    ]


def folders_under(connection: Connection, folder: str) -> list[str]:
    query = select(occurrences.c.folder).where(below(occurrences.c.folder, folder)).distinct()
    return list(connection.scalars(query))


def count_unreported(connection: Connection) -> int:
    """How many of the pictures that callers pushed are still on their way to the index."""
    return connection.scalar(select(func.count()).where(occurrences.c.reported == UNREPORTED)) or 0


def save(connection: Connection, found: Sequence[Occurrence], sizes: dict[str, int]) -> None:
    """Record `found` in place of whatever was at those locations. `sizes` is by file id."""
    before = at(connection, (occurrence.location for occurrence in found))
    new_files = images.add(connection, sizes)
    successions.begin(connection, _replaced(connection, before, found), new_files)
    upsert(connection, occurrences, [vars(occurrence) for occurrence in found])
    images.touch_files(connection, (o.file_id for o in (*before.values(), *found)))


def forget(connection: Connection, lost: Sequence[Occurrence]) -> None:
    """Drop occurrences whose files are no longer there."""
    for batch in batches(occurrence.location for occurrence in lost):
        connection.execute(occurrences.delete().where(occurrences.c.location.in_(batch)))
    _withdraw(connection, lost)


def remove(connection: Connection, unwanted: Sequence[Occurrence]) -> None:
    """Keep these occurrences out of the library, although their files may still be there."""
    gone = {"removed": True, "texts": [], "problem": None, "reported": None}
    upsert(connection, occurrences, [vars(occurrence) | gone for occurrence in unwanted])
    discards.add_files(connection, (occurrence.file_id for occurrence in unwanted))
    _withdraw(connection, unwanted)


def report(connection: Connection, occurrence: Occurrence, event: Event) -> None:
    """Tell the caller who pushed `occurrence` how it ended, once."""
    kind = Event.Kind.Name(event.kind)
    if occurrence.reported not in (None, kind):
        here = occurrences.c.location == occurrence.location
        connection.execute(occurrences.update().where(here).values(reported=kind))
        _announce(connection, occurrence, event)


def _replaced(
    connection: Connection, before: Mapping[str, Occurrence], found: Sequence[Occurrence]
) -> dict[str, str]:
    """For each file that arrives in the library in another's place, that other file."""
    replaced = {
        now.file_id: was.file_id
        for now in found
        if (was := before.get(now.location)) and was.file_id and now.file_id
        if was.file_id != now.file_id
    }
    elsewhere = {o.file_id for batch in batches(replaced) for o in of_files(connection, batch)}
    return {new: old for new, old in replaced.items() if new not in elsewhere}


def _withdraw(connection: Connection, lost: Sequence[Occurrence]) -> None:
    images.touch_files(connection, (occurrence.file_id for occurrence in lost))
    for occurrence in lost:
        if occurrence.key is not None and not occurrence.removed:
            _announce(connection, occurrence, Event(kind=Event.KIND_REMOVED))


def _announce(connection: Connection, occurrence: Occurrence, event: Event) -> None:
    about = Event(
        key=occurrence.key or "", sequence=occurrence.sequence, id=occurrence.file_id or ""
    )
    about.MergeFrom(event)
    outbox.add(connection, about)
