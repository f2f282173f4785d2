"""Files that have taken another's place, and may inherit what users wrote of that one.

Whether they do is decided once they are decoded, in `combiner.inheriting`.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select, union

from picmesh_gateway.catalog.database import batches, upsert
from picmesh_gateway.catalog.images import part_id
from picmesh_gateway.catalog.schema import edits, images, labels, successions, table_rows

_DECODED = (
    select(successions)
    .join(images, images.c.id == successions.c.heir)
    .where(successions.c.heir.in_(bindparam("ids")), images.c.preview.is_not(None))
)


@dataclass(frozen=True)
class Succession:
    heir: str
    """An image's id. Each page of a TIFF succeeds the page of the same number."""
    file_id: str
    """The heir's."""
    predecessor: str
    """An image's id. That image may have been swept away since."""
    returned: bool
    """Whether the library has known the heir before, so that it has a past of its own."""


def begin(connection: Connection, replaced: Mapping[str, str], new_files: Collection[str]) -> None:
    """`replaced` gives, for each file, the one that was in its place."""
    for batch in batches(replaced):
        # What users wrote outlives the image, so a file may seem new and yet have a past.
        subjects = (edits.c.image_id, labels.c.image_id, table_rows.c.file_id)
        written_of = union(*(select(column).where(column.in_(batch)) for column in subjects))
        returned = set(connection.scalars(written_of)) | {i for i in batch if i not in new_files}
        pages: dict[str, list[int]] = {replaced[file_id]: [] for file_id in batch}
        for row in connection.execute(select(images).where(images.c.file_id.in_(pages))):
            pages[row.file_id].append(row.part)
        begun = (
            Succession(part_id(new, part), new, part_id(replaced[new], part), new in returned)
            for new in batch
            for part in pages[replaced[new]]
        )
        upsert(connection, successions, list(map(vars, begun)))


def due(connection: Connection, image_ids: Collection[str]) -> list[Succession]:
    """Those whose heir is one of these images, and has been decoded."""
    return [Succession(*row) for row in connection.execute(_DECODED, {"ids": list(image_ids)})]


def forebears(connection: Connection, heir: str) -> list[str]:
    """The nearest first. There are several if a file was saved again before it was decoded."""
    line = [heir]
    query = select(successions.c.predecessor).where(successions.c.heir == bindparam("id"))
    while (earlier := connection.scalar(query, {"id": line[-1]})) and earlier not in line:
        line.append(earlier)
    return line[1:]


def predecessors(connection: Connection, file_ids: Collection[str]) -> set[str]:
    """The images from which these files may yet inherit."""
    heirs = connection.execute(select(successions.c.heir, successions.c.file_id)).all()
    return {
        i for heir, file_id in heirs if file_id in file_ids for i in forebears(connection, heir)
    }


def end(connection: Connection, succession: Succession) -> bool:
    """Returns whether it was the last of its file."""
    connection.execute(successions.delete().where(successions.c.heir == succession.heir))
    others = select(successions.c.heir).where(successions.c.file_id == succession.file_id)
    return connection.scalar(others.limit(1)) is None
