"""Events are committed with the change they tell of, and published afterwards, in order."""

import uuid
from collections.abc import Collection

from sqlalchemy import Connection, func, select

from picmesh.v1.ingest_pb2 import Event
from picmesh_gateway.catalog.schema import outbox


def add(connection: Connection, event: Event) -> None:
    last = connection.scalar(select(func.max(outbox.c.position))) or 0
    row = {"id": uuid.uuid4().hex, "position": last + 1, "event": event.SerializeToString()}
    connection.execute(outbox.insert(), row)


def oldest(connection: Connection, limit: int) -> dict[str, Event]:
    query = select(outbox.c.id, outbox.c.event).order_by(outbox.c.position).limit(limit)
    return {row.id: Event.FromString(row.event) for row in connection.execute(query)}


def drop(connection: Connection, ids: Collection[str]) -> None:
    connection.execute(outbox.delete().where(outbox.c.id.in_(ids)))
