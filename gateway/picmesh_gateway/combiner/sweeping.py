"""Deleting for good what has left the library. Users' edits and table rows are kept."""

import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection, Row, select

from picmesh.blobs import blob_name
from picmesh.locations import BLOB
from picmesh_gateway.catalog.locks import Held
from picmesh_gateway.catalog.schema import Stage, images, occurrences
from picmesh_gateway.library import Library

GRACE_SECONDS = 30 * 24 * 3600
"""A file that vanishes may be on its way to another folder, and is then not analysed again."""


def sweep(library: Library, limit: int = 200) -> int:
    """Delete images that were removed on purpose, or have long been gone. Returns their number."""
    on_purpose = select(occurrences.c.location).where(occurrences.c.file_id == images.c.file_id)
    expired = select(images.c.id, images.c.file_id, images.c.preview).where(
        images.c.stage == Stage.GONE,
        (images.c.staged_at < time.time() - GRACE_SECONDS) | on_purpose.exists(),
    )
    with library.catalog.read() as connection:
        if connection.execute(expired.limit(1)).first() is None:
            return 0
    rows: Sequence[Row[str, str, str | None]] = []
    with suppress(Held), library.lock("sweeper"):  # a backup holds it while it copies blobs
        with library.catalog.write() as connection:
            rows = connection.execute(expired.limit(limit)).all()
            connection.execute(images.delete().where(images.c.id.in_([row.id for row in rows])))
        # Checked and deleted as the writer, so that no upload can claim a blob in between.
        with library.catalog.write() as connection:
            for row in rows:
                for name in _unused_blobs(connection, row.file_id, row.preview):
                    library.blobs.delete(name)
    return len(rows)


def _unused_blobs(connection: Connection, file_id: str, preview: str | None) -> list[str]:
    upload = blob_name("uploads", file_id)
    users = {
        upload: select(occurrences.c.location).where(
            occurrences.c.file_id == file_id,
            occurrences.c.original == BLOB + upload,
            ~occurrences.c.removed,
        )
    }
    if preview:  # two files that differ only in their metadata share one
        users[preview] = select(images.c.id).where(images.c.preview == preview)
    return [name for name, query in users.items() if connection.scalar(query.limit(1)) is None]
