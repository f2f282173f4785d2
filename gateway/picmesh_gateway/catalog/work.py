"""Tasks and results: what services owe, and what they have delivered."""

import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, false, select, true

from picmesh.v1.service_pb2 import Failure, Result
from picmesh_gateway.catalog import images
from picmesh_gateway.catalog.database import upsert
from picmesh_gateway.catalog.occurrences import below
from picmesh_gateway.catalog.records import Stored
from picmesh_gateway.catalog.schema import images as images_table
from picmesh_gateway.catalog.schema import occurrences, results, tasks

Slot = tuple[str, str]
"""An image's id and a service's name."""


class Waiting(NamedTuple):
    key: str
    attempts: int
    size: int
    part: int


RETRY_DELAYS = (1.0, 4.0, 15.0)  # seconds; one more failure than this is final

WAITING = tasks.c.failed == false()
FAILED = tasks.c.failed == true()

_UNTRIED = {"attempts": 0, "failed": False, "transient": False, "cause": None}


def want(connection: Connection, wanted: Mapping[Slot, tuple[str, float]]) -> None:
    """Add tasks, each with its key and the time at which it is due."""
    rows = [
        {"image_id": image_id, "service": service, "key": key, "due": due, **_UNTRIED}
        for (image_id, service), (key, due) in wanted.items()
    ]
    upsert(connection, tasks, rows)


def cancel(connection: Connection, slots: Collection[Slot]) -> None:
    if slots:
        slot = (tasks.c.image_id == bindparam("image")) & (tasks.c.service == bindparam("name"))
        connection.execute(tasks.delete().where(slot), [{"image": i, "name": s} for i, s in slots])


def due(connection: Connection, service: str, limit: int) -> dict[str, str]:
    """The keys of the tasks that have waited longest, by image."""
    query = select(tasks).where(WAITING, tasks.c.service == service, tasks.c.due <= time.time())
    rows = connection.execute(query.order_by(tasks.c.due).limit(limit))
    return {row.image_id: row.key for row in rows}


def waiting(connection: Connection, image_ids: Collection[str]) -> dict[Slot, Waiting]:
    columns = tasks.c.image_id, tasks.c.service, tasks.c.key, tasks.c.attempts
    query = select(*columns, images_table.c.size, images_table.c.part).join(images_table)
    # Not WAITING: SQLite would then prefer the queue's index, and walk the whole backlog.
    rows = connection.execute(
        query.add_columns(tasks.c.failed).where(tasks.c.image_id.in_(image_ids))
    )
    return {(row[0], row[1]): Waiting(*row[2:-1]) for row in rows if not row.failed}


def any_waiting(connection: Connection) -> bool:
    return connection.scalar(select(tasks.c.key).where(WAITING).limit(1)) is not None


def store(connection: Connection, delivered: Mapping[Slot, Stored]) -> None:
    rows = [
        vars(stored)
        | {"image_id": image_id, "service": service, "output": stored.output.SerializeToString()}
        for (image_id, service), stored in delivered.items()
    ]
    upsert(connection, results, rows)
    cancel(connection, delivered)


def fail(connection: Connection, result: Result, earlier_attempts: int) -> None:
    """Put the task off, or give it up if it cannot succeed or has used its tries."""
    kind = result.failure.kind
    attempts = earlier_attempts + (kind != Failure.KIND_DECLINED)
    transient = kind in (Failure.KIND_TRANSIENT, Failure.KIND_DECLINED)
    final = not transient or attempts > len(RETRY_DELAYS)
    slot = (tasks.c.image_id == result.image_id) & (tasks.c.service == result.service)
    outcome = tasks.update().values(
        attempts=attempts,
        failed=final,
        transient=transient,
        cause=result.failure.cause.replace("\0", "")[:1000],
        due=time.time() + (0 if final else RETRY_DELAYS[max(attempts - 1, 0)]),
    )
    connection.execute(outcome.where(slot))


def retry(connection: Connection, *conditions: ColumnElement[bool]) -> int:
    """Give failed tasks new tries. Returns their number."""
    these = (FAILED, *conditions)
    images.touch_where(connection, images_table.c.id.in_(select(tasks.c.image_id).where(*these)))
    return connection.execute(tasks.update().where(*these).values(_UNTRIED)).rowcount


def retry_transient(connection: Connection, folder: str) -> None:
    """New tries for what failed in `folder` for a passing reason, such as an unplugged drive."""
    there = select(occurrences.c.location).where(
        images_table.c.id == tasks.c.image_id,
        occurrences.c.file_id == images_table.c.file_id,
        below(occurrences.c.location, folder),
    )
    retry(connection, tasks.c.transient, there.correlate(tasks).exists())


def redo_previews(connection: Connection, image_ids: Sequence[str], giver: str) -> None:
    """Have previews made again that the blob store has lost."""
    lost = results.c.image_id.in_(image_ids) & (results.c.service == giver)
    connection.execute(results.update().where(lost).values(key=""))
    images.touch(connection, image_ids)
