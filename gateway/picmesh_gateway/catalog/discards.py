"""The sweeper's lists. It deletes what is on them, unless that is still in use."""

from collections.abc import Iterable

from sqlalchemy import Connection

from picmesh_gateway.catalog.database import upsert
from picmesh_gateway.catalog.schema import discarded_blobs, discarded_files


def add_files(connection: Connection, file_ids: Iterable[str | None]) -> None:
    """These are not expected back, so their results need not be kept for a while."""
    upsert(connection, discarded_files, [{"file_id": each} for each in set(file_ids) if each])


def add_blobs(connection: Connection, names: Iterable[str | None]) -> None:
    upsert(connection, discarded_blobs, [{"name": each} for each in set(names) if each])
