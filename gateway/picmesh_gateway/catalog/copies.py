"""Groups of near copies. Each member names the group's best picture, which names itself."""

from collections.abc import Iterable

from sqlalchemy import Connection, func, select

from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.schema import images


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
