"""Where labels come from: a table, or the keywords that the library's pictures already have."""

import io
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from PIL import Image
from sqlalchemy import Connection

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Box, Label
from picmesh_gateway.catalog import occurrences, records, services, sources
from picmesh_gateway.catalog.labels import Labels
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.ingest.captions import rows_by_file
from picmesh_gateway.library import Library
from picmesh_gateway.tables.matching import Matching
from picmesh_gateway.tables.reading import Row

MASK_SIDE = 256  # regions are found on a smaller grid than this
_BOX_COLUMNS = (("x",), ("y",), ("width", "w"), ("height", "h"))


def from_keywords(library: Library) -> Labels:
    with library.catalog.read() as connection:
        every = records.every(connection, _decoders(connection))
        return {
            record.id: [Label(names=keywords)]
            for record in every
            if (keywords := record.values("keywords"))
        }


def from_table(library: Library, table: Path, rows: list[Row]) -> tuple[Labels, Matching]:
    with library.catalog.read() as connection:
        roots = list(sources.load(connection))
        rows_of, matching = rows_by_file(table, rows, occurrences.every_file(connection), roots)
        pictures = records.stream(connection, rows_of, _decoders(connection))
        given = {each.id: list(_labels(table, rows_of[each.id], each)) for each in pictures}
    if not any(given.values()):
        raise BadInput(f"No row of {table} has `labels` for a picture that is in the library.")
    return {image_id: labels for image_id, labels in given.items() if labels}, matching


def _decoders(connection: Connection) -> list[str]:
    """Only their results are needed here: a picture's size, and the keywords in its file."""
    registry = services.load(connection)
    return [name for name, known in registry.items() if known.description.gives_preview]


def _labels(table: Path, rows: list[Row], record: Record) -> Iterator[Label]:
    for row in rows if record.searchable else ():
        cells = dict(row.texts)
        label = Label(names=[value for field, value in row.texts if field == "labels"])
        try:
            if "mask" in cells:
                value = int(cells["value"]) if "value" in cells else None
                label.mask = _mask(table.parent / cells["mask"].replace("\\", "/"), value)
            elif "x" in cells:
                label.box.CopyFrom(_box(cells, record))
        except (OSError, ValueError) as error:
            raise BadInput(f"{table}, {row.place}: {error}") from None
        if label.names:
            yield label


def _box(cells: dict[str, str], record: Record) -> Box:
    """From pixels of the upright picture, or from fractions if no number is above 1."""
    written = [next((cells[name] for name in names if name in cells), "") for names in _BOX_COLUMNS]
    try:
        x, y, width, height = (float(number.replace(",", ".")) for number in written)
    except ValueError:
        raise ValueError("a box needs the numbers x, y, width and height") from None
    if max(x, y, width, height) > 1 and (picture := record.picture):
        x, width = x / picture.width, width / picture.width
        y, height = y / picture.height, height / picture.height
    left, top, right, bottom = max(x, 0), max(y, 0), min(x + width, 1), min(y + height, 1)
    if not (left < right and top < bottom):
        raise ValueError("the box lies outside the picture")
    return Box(x=left, y=top, width=right - left, height=bottom - top)


def _mask(path: Path, value: int | None) -> bytes:
    levels = _levels(path, path.stat().st_mtime_ns)
    chosen = levels.point(lambda level: 255 * (level > 0 if value is None else level == value))
    chosen.save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue()


@lru_cache(maxsize=1)  # the rows of one picture often share a mask
def _levels(path: Path, _modified: int) -> Image.Image:
    with Image.open(path) as mask:
        # A palette's indices are the values, whatever colours it shows them in.
        grey = (
            Image.frombytes("L", mask.size, mask.tobytes())
            if mask.mode == "P"
            else mask.convert("L")
        )
    grey.thumbnail((MASK_SIDE, MASK_SIDE), Image.Resampling.NEAREST, reducing_gap=None)
    return grey
