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
from picmesh_gateway.catalog.schema import Stage, occurrences, results, tasks
from picmesh_gateway.catalog.schema import images as images_table

Slot = tuple[str, str]
"""An image's id and a service's name."""


class Waiting(NamedTuple):
    """A task, and what its image is so far."""

    key: str
    attempts: int
    size: int
    part: int
    preview: str | None


RETRY_DELAYS = (1.0, 4.0, 15.0)  # seconds; one more failure than this is final

WAITING = tasks.c.failed == false()
FAILED = tasks.c.failed == true()

_UNTRIED = {"attempts": 0, "failed": False, "transient": False, "cause": None}

# The combiner runs these at every step, so they are built once.
_ANY_WAITING = select(tasks.c.key).where(WAITING).limit(1)
_DUE = (
    select(tasks.c.image_id, tasks.c.key)
    .where(WAITING, tasks.c.service == bindparam("service"), tasks.c.due <= bindparam("now"))
    .order_by(tasks.c.due)
    .limit(bindparam("limit"))
)
# Failed ones too: with WAITING, SQLite would prefer the queue's index and walk the whole backlog.
_OF_IMAGES = (
    select(*tasks.c["image_id", "service", "failed", "key", "attempts"])
    .add_columns(*images_table.c["size", "part", "preview"])
    .join_from(tasks, images_table)
    .where(tasks.c.image_id.in_(bindparam("ids")))
)
_CANCEL = tasks.delete().where(
    tasks.c.image_id == bindparam("image"), tasks.c.service == bindparam("name")
)
_MARK_PLANNED = (
    images_table.update()
    .where(images_table.c.id.in_(bindparam("ids")))
    .values(stage=Stage.INDEX, staged_at=bindparam("now"), revision=images_table.c.revision + 1)
)


def want(connection: Connection, wanted: Mapping[Slot, tuple[str, float]]) -> None:
    """Add tasks, each with its key and the time at which it is due."""
    rows = [
        {"image_id": image_id, "service": service, "key": key, "due": due, **_UNTRIED}
        for (image_id, service), (key, due) in wanted.items()
    ]
    upsert(connection, tasks, rows)


def cancel(connection: Connection, slots: Collection[Slot]) -> None:
    if slots:
        connection.execute(_CANCEL, [{"image": image_id, "name": name} for image_id, name in slots])


def mark_planned(connection: Connection, image_ids: Collection[str]) -> None:
    """Pass these images on to the indexer, as changed."""
    connection.execute(_MARK_PLANNED, {"ids": list(image_ids), "now": time.time()})


def due(connection: Connection, service: str, limit: int) -> dict[str, str]:
    """The keys of the tasks that have waited longest, by image."""
    rows = connection.execute(_DUE, {"service": service, "now": time.time(), "limit": limit})
    return dict(rows.all())


def waiting(connection: Connection, image_ids: Collection[str]) -> dict[Slot, Waiting]:
    rows = connection.execute(_OF_IMAGES, {"ids": list(image_ids)}).all()
    return {(image, name): Waiting(*rest) for image, name, failed, *rest in rows if not failed}


def any_waiting(connection: Connection) -> bool:
    return connection.scalar(_ANY_WAITING) is not None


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
