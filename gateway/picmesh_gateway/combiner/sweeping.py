"""Deleting for good what has left the library. What users wrote of it is kept."""

import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, Select, select

from picmesh.blobs import blob_name
from picmesh.locations import BLOB
from picmesh_gateway.catalog import discards
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.locks import Held
from picmesh_gateway.catalog.schema import (
    Stage,
    discarded_blobs,
    discarded_files,
    images,
    models,
    occurrences,
)
from picmesh_gateway.library import Library

GRACE_SECONDS = 30 * 24 * 3600
"""A file that vanishes may be on its way to another folder, and is then not analysed again."""
BATCH = 200

_IMAGES = select(images.c.id, images.c.file_id, images.c.preview, images.c.stage)
_BLOBS = select(discarded_blobs.c.name).limit(2 * BATCH)


class _Due(NamedTuple):
    gone: Sequence[Row[str, str, str | None, str]]
    """Images to delete."""
    decided: set[str]
    """Discarded files that are now known to be either gone or still in the library."""


def sweep(library: Library) -> bool:
    """Delete a batch of what was discarded or has long been gone. Returns whether there was any."""
    with library.catalog.read() as connection:
        if not (any(_due(connection)) or connection.scalar(_BLOBS.limit(1))):
            return False
    with suppress(Held), library.lock("sweeper"):  # a backup holds it while it copies blobs
        with library.catalog.write() as connection:
            _delete_images(connection, _due(connection))
        # Checked and deleted as the writer, so that no upload can claim a blob in between.
        with library.catalog.write() as connection:
            names = connection.scalars(_BLOBS).all()
            for name in names:
                if connection.scalar(_users_of(name).limit(1)) is None:
                    library.blobs.delete(name)
            connection.execute(discarded_blobs.delete().where(discarded_blobs.c.name.in_(names)))
        return True
    return False


def _due(connection: Connection) -> _Due:
    files = connection.scalars(select(discarded_files).limit(BATCH)).all()
    theirs = connection.execute(_IMAGES.where(images.c.file_id.in_(files))).all()
    decided = set(files) - {row.file_id for row in theirs if row.stage in (Stage.PLAN, Stage.INDEX)}
    discarded = [row for row in theirs if row.file_id in decided and row.stage == Stage.GONE]
    expired = _IMAGES.where(
        images.c.stage == Stage.GONE, images.c.staged_at < time.time() - GRACE_SECONDS
    )
    return _Due([*discarded, *connection.execute(expired.limit(BATCH))], decided)


def _delete_images(connection: Connection, due: _Due) -> None:
    for batch in batches(row.id for row in due.gone):
        connection.execute(images.delete().where(images.c.id.in_(batch)))
    connection.execute(discarded_files.delete().where(discarded_files.c.file_id.in_(due.decided)))
    discards.add_blobs(connection, (row.preview for row in due.gone))
    discards.add_blobs(connection, (blob_name("uploads", row.file_id) for row in due.gone))


def _users_of(blob: str) -> Select[Any]:
    shelf, *_, digest = blob.split("/")
    if shelf == "previews":  # two files that differ only in their metadata share one
        return select(images.c.id).where(images.c.preview == blob)
    if shelf == "models":
        return select(models.c.service).where(models.c.blob == blob)
    return select(occurrences.c.location).where(
        occurrences.c.file_id == digest,
        occurrences.c.original == BLOB + blob,
        ~occurrences.c.removed,
    )
