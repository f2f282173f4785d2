"""Importing a caption table: its rows are matched to files, and filed under their content."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from picmesh.locations import address_of, child, locate
from picmesh.v1.service_pb2 import Text
from picmesh_gateway.catalog import occurrences, words
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.ingest.reconciling import Reconciler
from picmesh_gateway.ingest.scanning import walk
from picmesh_gateway.library import Library
from picmesh_gateway.tables.matching import Matching, match_rows
from picmesh_gateway.tables.reading import Row


def rehearse(table: Path, rows: Sequence[Row], roots: Sequence[str]) -> Matching:
    """What an import would match. It reads only the folders' listings, and needs no library."""
    listings = (listing for root in roots for listing in walk(root))
    files = (child(each.folder, name) for each in listings for name in Reconciler(each, {}).names)
    return _match(table, rows, files, roots)


def import_table(
    library: Library, table: Path, rows: Sequence[Row], roots: Sequence[str]
) -> Matching:
    """Replace what `table` said of the files under `roots`, which have been scanned."""
    with library.catalog.read() as connection:
        file_ids = {
            occurrence.location: occurrence.file_id
            for root in roots
            for occurrence in occurrences.under(connection, root)
            if occurrence.file_id
        }
    matching = _match(table, rows, file_ids, roots)
    rows_of: dict[str, list[Row]] = {}
    for location, file_id in file_ids.items():
        rows_of.setdefault(file_id, []).extend(matching.matched.get(address_of(location), ()))
    if matching.matched:  # a table that fits nothing is a mistake, not a correction
        # In batches, so that a large table does not keep other writers waiting.
        for batch in batches(rows_of, 2000):
            with library.catalog.write() as connection:
                words.replace_table_rows(connection, locate(table), _texts(rows_of, batch))
    return matching


def _match(
    table: Path, rows: Sequence[Row], files: Iterable[str], roots: Sequence[str]
) -> Matching:
    bases = [locate(table.absolute().parent), *roots]
    return match_rows(rows, dict.fromkeys(map(address_of, files)), list(map(address_of, bases)))


def _texts(rows_of: Mapping[str, list[Row]], file_ids: Iterable[str]) -> dict[str, list[Text]]:
    return {
        file_id: [
            Text(field=field, value=value, source="table")
            for row in rows_of[file_id]
            for field, value in row.texts
        ]
        for file_id in file_ids
    }
