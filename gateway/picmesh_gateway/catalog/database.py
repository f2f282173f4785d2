"""Connections to the catalog, on SQLite or PostgreSQL, and its migration."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Table, create_engine, event, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import (
    ArgumentError,
    DatabaseError,
    DBAPIError,
    InterfaceError,
    OperationalError,
)

from picmesh.errors import BadInput, Unavailable
from picmesh.settings import Settings

CATALOG_FILE = "catalog.sqlite"
MIGRATIONS = Path(__file__).parent / "migrations"
REVISIONS = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/*_*.py"))

_WRITER_LOCK = 0x7069636D657368  # "picmesh"

# If either machine vanishes, the other gives up in half a minute, not two hours. On the server's
# side, that frees the locks which the client held.
_KEEPALIVES = {"keepalives_idle": 15, "keepalives_interval": 5, "keepalives_count": 3}
_USER_TIMEOUT_MS = 30_000  # the same while data is unacknowledged, when no keepalive is sent

T = TypeVar("T")


class Catalog:
    """Any number of readers, each on a snapshot, and one writer at a time across all processes.

    SQLite works that way by itself. PostgreSQL is held to the same rule by an advisory lock, so
    code that reads and then writes is right on both, and transactions cannot deadlock.
    """

    def __init__(self, settings: Settings) -> None:
        self.is_sqlite = settings.catalog_url is None
        if settings.catalog_url is None:
            url = URL.create("sqlite", database=str(settings.library / CATALOG_FILE))
            options: dict[str, Any] = {"timeout": 120, "isolation_level": None}
        else:
            url = _postgres_url(settings.catalog_url.get_secret_value())
            options = {"connect_timeout": 10, "client_encoding": "utf8", **_KEEPALIVES}
            options["tcp_user_timeout"] = _USER_TIMEOUT_MS
        self.engine = create_engine(
            url,
            connect_args=options,
            pool_pre_ping=not self.is_sqlite,
            max_overflow=60,
            hide_parameters=True,  # users' words and URLs stay out of errors and logs
        )
        event.listen(
            self.engine, "connect", _configure_sqlite if self.is_sqlite else _configure_postgres
        )
        self._writing = threading.Lock()  # spares this process's threads SQLite's sleep and retry

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends."""
        with self._writing, self.connect() as connection:
            connection.exec_driver_sql(
                "BEGIN IMMEDIATE"
                if self.is_sqlite
                else f"SELECT pg_advisory_xact_lock({_WRITER_LOCK})"
            )
            yield connection
            connection.commit()

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            # A bare DatabaseError is how SQLite reports a damaged file. Other kinds are our bugs.
            if type(error) in (OperationalError, InterfaceError, DatabaseError):
                raise Unavailable(f"The catalog cannot be used: {error.orig}") from error
            raise

    def migrate(self) -> None:
        """Bring the schema up to date. A catalog from a newer release is left untouched."""
        with self.read() as connection:
            revision = _revision(connection)
        if revision == REVISIONS[-1]:
            return
        if revision is not None and revision not in REVISIONS:
            raise BadInput(
                f"This library was written by a newer picmesh (format {revision}; this release "
                f"reads up to {REVISIONS[-1]}). Upgrade picmesh. The library was not changed."
            )
        from alembic import command, config  # slow to import, and seldom needed

        if self.is_sqlite:
            with self.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        with self.write() as connection:
            configuration = config.Config(attributes={"connection": connection})
            configuration.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(configuration, "head")


def upsert(connection: Connection, table: Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert `rows`, or overwrite the columns they name where the primary key exists."""
    if not rows:
        return
    insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
    changed = {name: insert.excluded[name] for name in rows[0]}
    connection.execute(
        insert.on_conflict_do_update(index_elements=table.primary_key, set_=changed), rows
    )


def batches(items: Iterable[T], size: int = 1000) -> Iterator[list[T]]:
    """The default size keeps an `IN` list within both databases' limits on parameters."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def _postgres_url(given: str) -> URL:
    if given.startswith(("postgresql://", "postgres://")):
        with suppress(ArgumentError, ValueError):  # their messages may quote the password
            return make_url(given).set(drivername="postgresql+psycopg")
    raise BadInput("PICMESH_CATALOG_URL must look like postgresql://user:password@host/database")


def _configure_postgres(connection: Any, _record: object) -> None:
    connection.execute(";".join(f"SET tcp_{name} = {value}" for name, value in _KEEPALIVES.items()))
    connection.commit()


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA synchronous = FULL")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision
