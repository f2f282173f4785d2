"""Records as JSON Lines, or as a table that can be imported again."""

from collections.abc import Iterator, Sequence
from typing import TextIO

from picmesh_gateway.catalog import records, sources
from picmesh_gateway.describing import describe
from picmesh_gateway.index.edition import read_edition
from picmesh_gateway.library import Library
from picmesh_gateway.tables.writing import write_csv
from picmesh_gateway.views import Image

_FIRST_COLUMNS = ("file", "picmesh_id", "caption", "title", "keywords", "date", "creator")
_LISTS = ("keywords", "people")


def write_json_lines(library: Library, ids: Sequence[str], out: TextIO) -> None:
    for image in _images(library, ids):
        out.write(image.model_dump_json() + "\n")


def write_table(library: Library, ids: Sequence[str], out: TextIO) -> None:
    """One row a picture, with a column for every field that any of them has."""
    with library.catalog.read() as connection:
        edition = read_edition(connection)
    wordy = edition.describers if edition else None
    # Two passes, because the header comes first and the records may not fit in memory.
    fields = {text.field for image in _images(library, ids, wordy) for text in image.texts}
    columns = [*_FIRST_COLUMNS, *sorted(fields.difference(_FIRST_COLUMNS))]
    write_csv(map(_row, _images(library, ids, wordy)), columns, out)


def _images(
    library: Library, ids: Sequence[str], services: Sequence[str] | None = None
) -> Iterator[Image]:
    with library.catalog.read() as connection:
        known_sources = sources.load(connection)
        for record in records.stream(connection, ids, services):
            if record.searchable:
                yield describe(record, known_sources)


def _row(image: Image) -> dict[str, str]:
    values: dict[str, list[str]] = {}
    for text in image.texts:
        values.setdefault(text.field, []).append(text.value)
    cells = {
        field: ("; " if field in _LISTS else "\n").join(all_) for field, all_ in values.items()
    }
    return cells | {"file": image.locations[0], "picmesh_id": image.id, "date": image.date or ""}
