"""Importing a caption table: its rows are matched to files, and filed under their content."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from picmesh.locations import address_of, child, locate
from picmesh.v1.service_pb2 import Text
from picmesh_gateway.catalog import occurrences, successions, words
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
    file_ids: dict[str, str] = {}
    with library.catalog.read() as connection:
        for root in roots:
            file_ids |= occurrences.files_under(connection, root)
        covered = set(file_ids.values())
        # Or a file that was saved again would inherit a row that the table no longer has.
        covered |= successions.predecessors(connection, covered)
        described = covered.intersection(words.files_in_table(connection, locate(table)))
    rows_of, matching = rows_by_file(table, rows, file_ids, roots)
    if rows_of:  # a table that fits nothing is a mistake, not a correction
        # In batches, so that a large table does not keep other writers waiting.
        for batch in batches(sorted(described.union(rows_of)), 2000):
            texts = {file_id: _texts(rows_of.get(file_id, ())) for file_id in batch}
            with library.catalog.write() as connection:
                words.replace_table_rows(connection, locate(table), texts)
    return matching


def rows_by_file(
    table: Path, rows: Sequence[Row], file_ids: Mapping[str, str], roots: Sequence[str]
) -> tuple[dict[str, list[Row]], Matching]:
    """The rows of each file that has any, by its id. `file_ids` is by location."""
    matching = _match(table, rows, file_ids, roots)
    rows_of: dict[str, list[Row]] = {}
    for location, file_id in file_ids.items():
        if matched := matching.matched.get(address_of(location)):
            rows_of.setdefault(file_id, []).extend(matched)
    return rows_of, matching


def _match(
    table: Path, rows: Sequence[Row], locations: Iterable[str], roots: Sequence[str]
) -> Matching:
    bases = [locate(table.absolute().parent), *roots]
    return match_rows(rows, map(address_of, locations), list(map(address_of, bases)))


def _texts(rows: Iterable[Row]) -> list[Text]:
    return [
        Text(field=name, value=text, source="table") for row in rows for name, text in row.texts
    ]
