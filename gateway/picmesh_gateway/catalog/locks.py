"""Named locks that keep a job to one process. They end with that process, however it dies."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import func, select

from picmesh_gateway.catalog.database import Catalog

Check = Callable[[], object]
"""Raises if the lock has been lost, as it is when PostgreSQL restarts."""


class Held(Exception):
    """Someone else has the lock."""


@contextmanager
def file_lock(folder: Path, name: str) -> Iterator[Check]:
    lock = FileLock(folder / "locks" / f"{name}.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise Held(name) from None
    try:
        yield lambda: None
    finally:
        lock.release()


@contextmanager
def advisory_lock(catalog: Catalog, name: str) -> Iterator[Check]:
    with catalog.connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        if not connection.scalar(select(func.pg_try_advisory_lock(zlib.crc32(name.encode())))):
            raise Held(name)
        try:
            yield lambda: connection.scalar(select(1))
        finally:
            connection.invalidate()  # ends the session, and the lock with it
