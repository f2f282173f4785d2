"""Copying a library: its catalog at one moment, and the blobs that this names.

A backup is itself a library, in a folder, without an index. So restoring is the same copy the
other way, and it also moves a library between SQLite and PostgreSQL, or a disk and S3.

Like any library, it can be read only by its owner: the catalog holds web sites' logins.
"""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import cast

from sqlalchemy import Connection, select

from picmesh.blobs import Shelf
from picmesh.errors import BadInput, Unavailable
from picmesh.locations import BLOB
from picmesh.settings import Settings
from picmesh_gateway.catalog import schema
from picmesh_gateway.catalog.database import CATALOG_FILE, batches
from picmesh_gateway.catalog.locks import Held
from picmesh_gateway.destinations import require_unused
from picmesh_gateway.library import Library

COPIERS = 8  # threads, because each request to S3 is mostly waiting

Progress = Callable[[int, int], None]
"""Called with how many blobs are copied, and how many there are."""

# The notes describe an index, which is made again. Queued events belong to the running library.
_TABLES = [t for t in schema.metadata.sorted_tables if t not in (schema.notes, schema.outbox)]


def back_up(library: Library, folder: Path, on_progress: Progress) -> None:
    """`folder` appears only once it is complete."""
    require_unused(folder, "the backup")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent) as scratch:
        with Library(_in_folder(library.settings, Path(scratch, "library"))) as copy:
            _copy(library, copy, on_progress)
        Path(scratch, "library").replace(folder)


def restore(folder: Path, library: Library, on_progress: Progress) -> None:
    with tempfile.TemporaryDirectory(prefix="picmesh-") as scratch:
        # Opening a catalog may migrate it, and the backup must stay as it is.
        if not (folder / CATALOG_FILE).is_file():
            raise BadInput(f"{folder} holds no backup: it has no {CATALOG_FILE}.")
        for file in folder.glob(f"{CATALOG_FILE}*"):
            shutil.copyfile(file, Path(scratch, file.name))
        settings = _in_folder(library.settings, Path(scratch), blobs=folder / "blobs")
        with Library(settings) as backup:
            _copy(backup, library, on_progress)


def _in_folder(settings: Settings, folder: Path, blobs: Path | None = None) -> Settings:
    elsewhere = {"catalog_url": None, "index_url": None, "blobs_url": blobs and str(blobs)}
    return settings.model_copy(update={"library": folder, **elsewhere})


def _copy(source: Library, target: Library, on_progress: Progress) -> None:
    with ExitStack() as stack:
        _hold_off_sweeping(source, stack)
        reading = stack.enter_context(source.catalog.read())
        writing = stack.enter_context(target.catalog.write())
        for table in _TABLES:
            if table is not schema.services and writing.execute(select(table).limit(1)).first():
                raise BadInput("This library is not empty. Restore into a new one, with --library.")
        names = list(_blob_names(reading))
        copiers = ThreadPoolExecutor(COPIERS)
        stack.callback(copiers.shutdown, cancel_futures=True)
        copied = chain.from_iterable(
            copiers.map(partial(_copy_blob, source, target), batch) for batch in batches(names)
        )
        for done, _ in enumerate(copied, 1):
            on_progress(done, len(names))
        writing.execute(schema.services.delete())
        writing.execute(schema.notes.delete())
        for table in _TABLES:
            rows = reading.execute(select(table).execution_options(yield_per=1000)).mappings()
            for batch in batches(map(dict, rows)):
                writing.execute(table.insert(), batch)


def _hold_off_sweeping(library: Library, stack: ExitStack) -> None:
    while True:
        try:
            stack.enter_context(library.lock("sweeper"))
        except Held:
            time.sleep(0.2)
        else:
            return


def _blob_names(connection: Connection) -> Iterator[str]:
    original, preview = schema.occurrences.c.original, schema.images.c.preview
    uploads = select(original).where(original.startswith(BLOB), ~schema.occurrences.c.removed)
    yield from (location.removeprefix(BLOB) for location in connection.scalars(uploads.distinct()))
    yield from connection.scalars(select(schema.models.c.blob))
    yield from connection.scalars(select(preview).where(preview > "").distinct())


def _copy_blob(source: Library, target: Library, name: str) -> None:
    shelf = cast(Shelf, name.partition("/")[0])
    try:
        stored = target.blobs.put(shelf, source.blobs.get(name))
    except FileNotFoundError:
        stored = None
    # A lost preview is made again when it is next wanted. Any other loss must not go unnoticed.
    if stored != name and shelf != "previews":
        raise Unavailable(f"{name} is missing or damaged in the blob store.")
