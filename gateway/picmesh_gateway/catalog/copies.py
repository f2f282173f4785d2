"""Groups of near copies. Each member names the group's best picture, which names itself."""

import heapq
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from sqlalchemy import Connection, func, select

from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.schema import images, occurrences

_PRESENT = (
    select(occurrences.c.location)
    .where(occurrences.c.file_id == images.c.file_id, ~occurrences.c.removed)
    .exists()
)


def count_others(connection: Connection, pictures: Iterable[Record]) -> dict[str, int]:
    """How many near copies each picture has, for those that have any."""
    group_of = {record.id: record.best_copy for record in pictures if record.best_copy}
    if not group_of:
        return {}
    members = select(images.c.best_copy, func.count()).group_by(images.c.best_copy)
    rows = connection.execute(members.where(images.c.best_copy.in_(set(group_of.values()))))
    sizes = {group: size for group, size in rows}  # noqa: C416 (a result is no mapping)
    return {image_id: sizes[group] - 1 for image_id, group in group_of.items()}


def group_members(connection: Connection, best: str) -> list[str]:
    """The best first."""
    query = select(images.c.id).where(images.c.best_copy == best)
    return list(connection.scalars(query.order_by(images.c.id != best, images.c.id)))


def groups_after(connection: Connection, last: str) -> Iterator[list[str]]:
    """The ids in each group, the best first, in the order of those. Read as far as it is used.

    Exact copies are one picture: a group of one.
    """
    near = select(images.c.best_copy, images.c.id).where(images.c.best_copy > last)
    members = connection.execute(near.order_by(images.c.best_copy))
    groups = (
        sorted((row.id for row in rows), key=lambda image_id: (image_id != best, image_id))
        for best, rows in groupby(members, key=itemgetter(0))
    )
    file_id = occurrences.c.file_id
    # In two steps, so that the first, which sees every file, need read only an index.
    repeated = select(file_id).where(file_id > last).group_by(file_id).having(func.count() > 1)
    places = select(func.count(occurrences.c.original)).where(
        file_id == images.c.id, ~occurrences.c.removed
    )
    facts = select(images.c.id, images.c.best_copy, places.scalar_subquery()).order_by(images.c.id)
    exact = (
        [image_id]
        for batch in batches(connection.scalars(repeated.order_by(file_id)), 100)
        for image_id, best, count in connection.execute(facts.where(images.c.id.in_(batch)))
        if best is None and count > 1
    )
    return heapq.merge(groups, exact)


def unsettled(connection: Connection, image_ids: Collection[str]) -> list[str]:
    """Those that can be found and have not been filed, or the reverse."""
    query = select(images.c.id).where(images.c.id.in_(image_ids), images.c.preview > "")
    return list(connection.scalars(query.where(images.c.middle.is_(None) == _PRESENT)))


def middles(connection: Connection) -> Iterator[tuple[str, bytes]]:
    rows = connection.execute(select(images.c.id, images.c.middle).where(images.c.middle != b""))
    return ((row.id, row.middle) for row in rows)


def standing(connection: Connection, ids: Collection[str]) -> dict[str, tuple[str, str | None]]:
    """The preview and the group of each of these that is still in the library."""
    rows = connection.execute(select(images).where(images.c.id.in_(ids), _PRESENT))
    return {row.id: (row.preview, row.best_copy) for row in rows}


def groups_of(connection: Connection, ids: Collection[str]) -> dict[str, str | None]:
    """The group of each of these, and of all that share one with them."""
    found: dict[str, str | None] = {}
    for batch in batches(ids):
        theirs = select(images.c.best_copy).where(images.c.id.in_(batch))
        chosen = images.c.id.in_(batch) | images.c.best_copy.in_(theirs)
        rows = connection.execute(select(images.c.id, images.c.best_copy).where(chosen))
        found |= {row.id: row.best_copy for row in rows}
    return found
