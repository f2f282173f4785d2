"""What users do to a library by hand: edit, remove and retry. Originals are never touched."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from picmesh.errors import NotFound
from picmesh.locations import UPLOAD, escape, locate
from picmesh.urls import is_web, resolve
from picmesh_gateway.catalog import occurrences, records, sources, words, work
from picmesh_gateway.catalog.images import ID_OR_PREFIX
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.crawl import publishing, removal
from picmesh_gateway.library import Library


def identify(connection: Connection, file_or_id: str) -> Record:
    """The picture at a path, a URL, an `s3://` address or an `upload:` key, or with an id."""
    location = _location(file_or_id)
    occurrence = occurrences.at(connection, [location]).get(location)
    if is_web(file_or_id) and (url := resolve(file_or_id)):
        occurrence = next(iter(publishing.occurrences_of(connection, url)), None)
    if occurrence and occurrence.file_id and not occurrence.removed:
        return records.find(connection, occurrence.file_id)
    if ID_OR_PREFIX.fullmatch(file_or_id.lower()):
        return records.find(connection, file_or_id)
    because = f": {occurrence.problem}" if occurrence and occurrence.problem else ""
    raise NotFound(f"{file_or_id} is not in the library{because}.")


def edit(library: Library, image_id: str, changes: Mapping[str, Sequence[str] | None]) -> None:
    """Set fields to the given values. None goes back to what the picture's sources say."""
    with library.catalog.write() as connection:
        record = records.find(connection, image_id)
        for field, values in changes.items():
            words.edit(connection, record.id, field, values)


def remove_image(library: Library, image_id: str) -> None:
    """Take a picture out wherever it occurs. Scans and crawls leave it out from now on."""
    with library.catalog.write() as connection:
        _take_out(connection, records.find(connection, image_id).occurrences)


def remove(library: Library, target: str) -> str:
    """Take out a source, a folder, file or URL in one, a caption table or a picture, and say so."""
    location = _location(target)
    with library.catalog.write() as connection:
        if is_web(target):
            return removal.remove_url(connection, target)
        if captioned := words.files_in_table(connection, location):
            words.replace_table_rows(connection, location, dict.fromkeys(captioned, ()))
            return f"Removed the table's words from {len(captioned):,} pictures."
        was_source = sources.drop_under(connection, location)
        count = 0
        for batch in occurrences.batches_under(connection, location):
            count += _take_out(connection, [each for each in batch if not each.removed])
        if not (count or was_source):
            count = _take_out(connection, identify(connection, target).occurrences)
        return f"Removed {count:,} files from the library. The originals are untouched."


def retry(library: Library) -> int:
    with library.catalog.write() as connection:
        return work.retry(connection)


def _take_out(connection: Connection, found: Sequence[occurrences.Occurrence]) -> int:
    occurrences.remove(connection, found)
    removal.exclude(connection, found)
    return len(found)


def _location(target: str) -> str:
    if target.startswith(UPLOAD):
        return escape(target)
    return locate(target)
