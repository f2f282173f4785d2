"""A library: its settings, catalog and blobs, opened together."""

from contextlib import AbstractContextManager
from typing import Literal, Self

from picmesh.blobs import Blobs
from picmesh.errors import NotFound
from picmesh.settings import Settings
from picmesh_gateway.catalog.database import CATALOG_FILE, Catalog
from picmesh_gateway.catalog.locks import Check, advisory_lock, file_lock

Job = Literal["combiner", "indexer", "watcher", "crawler", "sweeper"]


class Library:
    def __init__(self, settings: Settings, *, create: bool = True) -> None:
        self.settings = settings
        self.catalog = Catalog(settings)
        self.blobs = Blobs(settings)
        if self.catalog.is_sqlite and not (settings.library / CATALOG_FILE).exists():
            if not create:
                raise NotFound(
                    f"There is no library in {settings.library}. Start one with "
                    "`picmesh index FOLDER`, or name another with --library."
                )
            settings.library.mkdir(mode=0o700, parents=True, exist_ok=True)
            # It holds web sites' logins. SQLite gives its journal the same mode.
            (settings.library / CATALOG_FILE).touch(mode=0o600)
        try:
            self.catalog.migrate()
        except BaseException:
            self.close()
            raise

    def lock(self, job: Job) -> AbstractContextManager[Check]:
        """Take `job` for this process alone, or raise `Held` at once."""
        if self.catalog.is_sqlite:
            return file_lock(self.settings.library, job)
        return advisory_lock(self.catalog, job)

    def close(self) -> None:
        self.catalog.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
