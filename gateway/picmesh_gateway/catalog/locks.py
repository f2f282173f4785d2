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
            # If this machine vanishes, the server frees the lock in half a minute, not two hours.
            for setting, value in (("idle", 15), ("interval", 5), ("count", 3)):
                connection.exec_driver_sql(f"SET tcp_keepalives_{setting} = {value}")
            yield lambda: connection.scalar(select(1))
        finally:
            connection.invalidate()  # ends the session, and the lock with it
