"""Images: one row for each distinct picture, and the stage it has reached."""

import hashlib
import re
import time
from collections.abc import Collection, Iterable, Mapping

from sqlalchemy import ColumnElement, Connection, Select, bindparam, func, select

from picmesh.errors import BadInput, NotFound
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.schema import PENDING, Stage, images

ID_OR_PREFIX = re.compile("[0-9a-f]{8,64}")


def part_id(file_id: str, part: int) -> str:
    return hashlib.sha256(f"{file_id}/{part}".encode()).hexdigest() if part else file_id


def add(connection: Connection, sizes: Mapping[str, int], parts: Iterable[int] = (0,)) -> set[str]:
    """Add the given pictures of each file, by its id and size. Returns the ids that were new."""
    rows = {
        part_id(file_id, part): {"file_id": file_id, "part": part, "size": size}
        for part in parts
        for file_id, size in sizes.items()
    }
    for batch in batches(list(rows)):
        for known in connection.scalars(select(images.c.id).where(images.c.id.in_(batch))):
            del rows[known]
    if rows:
        fresh = {"stage": Stage.PLAN, "staged_at": time.time(), "revision": 0}
        connection.execute(images.insert(), [{"id": i, **row, **fresh} for i, row in rows.items()])
    return set(rows)


def touch(connection: Connection, image_ids: Iterable[str]) -> None:
    """Have these images planned and indexed again."""
    for batch in batches(image_ids):
        touch_where(connection, images.c.id.in_(batch))


def touch_files(connection: Connection, file_ids: Iterable[str | None]) -> None:
    for batch in batches(filter(None, set(file_ids))):
        touch_where(connection, images.c.file_id.in_(batch))


def touch_all(connection: Connection) -> None:
    touch_where(connection, images.c.stage != Stage.GONE)


def touch_where(connection: Connection, condition: ColumnElement[bool]) -> None:
    restart = {"stage": Stage.PLAN, "staged_at": time.time(), "revision": images.c.revision + 1}
    connection.execute(images.update().where(condition).values(restart))


def at_stage(connection: Connection, stage: Stage, limit: int) -> list[str]:
    """The images that have waited longest at `stage`."""
    query = select(images.c.id).where(images.c.stage == stage).order_by(images.c.staged_at)
    return list(connection.scalars(query.limit(limit)))


def any_waiting_since(connection: Connection, stage: Stage, moment: float) -> bool:
    query = select(images.c.id).where(images.c.stage == stage, images.c.staged_at <= moment)
    return connection.scalar(query.limit(1)) is not None


def count_pending(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(images.c.stage.in_(PENDING))) or 0


def count_decoded(connection: Connection) -> int:
    """How many images can be found: all but the few that cannot, which is quicker to count."""
    undecoded = select(func.count()).where(images.c.preview.is_(None))
    gone = select(func.count(images.c.preview)).where(images.c.stage == Stage.GONE)
    return _all_but(connection, undecoded, gone)


def count_finished(connection: Connection) -> int:
    others = [stage for stage in Stage if stage != Stage.DONE]
    return _all_but(connection, select(func.count()).where(images.c.stage.in_(others)))


def _all_but(connection: Connection, *counts: Select[int]) -> int:
    left: ColumnElement[int] = select(func.count()).select_from(images).scalar_subquery()
    for count in counts:
        left -= count.scalar_subquery()
    return connection.scalar(select(left)) or 0


def decoded_after(connection: Connection, last: str, limit: int) -> list[str]:
    """A page of all the images that have a preview, in the order of their ids."""
    query = select(images.c.id).where(images.c.id > last, images.c.preview.is_not(None))
    return list(connection.scalars(query.order_by(images.c.id).limit(limit)))


def revisions(connection: Connection, image_ids: Collection[str]) -> dict[str, int]:
    query = select(images.c.id, images.c.revision).where(images.c.id.in_(image_ids))
    return {row.id: row.revision for row in connection.execute(query)}


def advance(connection: Connection, stages: Mapping[str, Stage]) -> None:
    if rows := [{"image": image_id, "stage": stage} for image_id, stage in stages.items()]:
        update = images.update().where(images.c.id == bindparam("image"))
        connection.execute(update.values(staged_at=time.time()), rows)


def set_column(connection: Connection, column: str, values: Mapping[str, object]) -> None:
    """Give each image, by its id, its own value."""
    if rows := [{"image": image_id, column: value} for image_id, value in values.items()]:
        connection.execute(images.update().where(images.c.id == bindparam("image")), rows)


def resolve(connection: Connection, prefix: str) -> str:
    """The id that starts with `prefix`, of at least eight digits."""
    found: list[str] = []
    if ID_OR_PREFIX.fullmatch(prefix := prefix.lower()):
        starts = images.c.id.between(prefix.ljust(64, "0"), prefix.ljust(64, "f"))
        found += connection.scalars(select(images.c.id).where(starts).limit(2))
    if not found:
        raise NotFound(f"No picture has the id {prefix!r}.")
    if len(found) > 1:
        raise BadInput(f"Several pictures have an id that starts with {prefix}. Give more of it.")
    return found[0]
