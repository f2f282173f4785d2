"""Pictures that a caller pushes under its own key, by upload or over the bus."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from sqlalchemy import Connection

from picmesh.blobs import blob_name
from picmesh.buckets import bucket_store, reaching, split_address
from picmesh.errors import BadInput, Busy, TooLarge
from picmesh.locations import BLOB, S3, UPLOAD, address_of, display, escape, locate
from picmesh.originals import cause_of, checksum, read_chunks
from picmesh.v1.ingest_pb2 import Change, Receipt
from picmesh.v1.service_pb2 import Text
from picmesh_gateway.catalog import occurrences, sources
from picmesh_gateway.catalog.occurrences import UNREPORTED, Occurrence
from picmesh_gateway.ingest.reconciling import MAX_FILE_BYTES
from picmesh_gateway.library import Library
from picmesh_gateway.tables.headings import field_name

MAX_KEY_CHARACTERS = 512
MAX_METADATA_BYTES = 256_000

# JSON can carry any lone surrogate. Only those from U+DC80 to U+DCFF stand for a byte of a name.
_IN_NO_NAME = re.compile("[\0\ud800-\udc7f\udd00-\udfff]")


def apply_change(library: Library, change: Change, *, can_wait: bool = False) -> Receipt:
    """Commit `change`, unless it is stale. Safe to repeat, and to apply out of order.

    A sender that `can_wait` meets `Busy` while too many pushed pictures are on their way.
    """
    _check(change)
    texts = list(_texts(change))
    entry = Occurrence(UPLOAD + escape(change.key), key=change.key, sequence=change.sequence)
    with library.catalog.read() as connection:
        if stale := _stale(_stored(connection, entry), change):
            return stale
        if can_wait and not change.delete:
            _check_backlog(connection, library.settings.max_backlog)
    sizes = {}
    if not change.delete:
        original, file_id, sizes[file_id] = _take_in(library, change)
        entry = replace(entry, file_id=file_id, original=original, texts=texts, reported=UNREPORTED)

    with library.catalog.write() as connection:
        before = _stored(connection, entry)
        if stale := _stale(before, change):
            return stale
        entry = replace(entry, sequence=max(change.sequence, before.sequence if before else 0))
        if change.delete:
            occurrences.remove(connection, [replace(before or entry, sequence=entry.sequence)])
        else:
            # The same content may have been removed just before, and swept away in the meantime.
            if change.content and blob_name("uploads", entry.file_id or "") not in library.blobs:
                library.blobs.put("uploads", change.content)
            occurrences.save(connection, [entry], sizes)
    return Receipt(status=Receipt.STATUS_ACCEPTED, id=entry.file_id or "")


def _check_backlog(connection: Connection, most: int) -> None:
    if (backlog := occurrences.count_unreported(connection)) >= most:
        raise Busy(
            f"{backlog:,} pushed pictures are waiting (PICMESH_MAX_BACKLOG). Try again soon."
        )


def default_key(file_name: str, content: bytes) -> str:
    """For an upload without one. Two pictures called IMG_0001.jpg must not replace each other."""
    name = file_name.replace("\\", "/").rpartition("/")[2][-200:] or "picture"
    return f"{hashlib.sha256(content).hexdigest()[:16]}/{name}"


def _check(change: Change) -> None:
    if not 0 < len(change.key) <= MAX_KEY_CHARACTERS or "\0" in change.key:
        raise BadInput(f"The key must have 1 to {MAX_KEY_CHARACTERS} characters, and no NUL.")
    if change.sequence < 0:
        raise BadInput("The sequence must not be negative.")
    if not (change.content or change.uri or change.delete):
        raise BadInput("Give one of content, uri, or delete: true.")
    if change.metadata.ByteSize() > MAX_METADATA_BYTES:
        raise TooLarge(f"The metadata is over the limit of {MAX_METADATA_BYTES:,} bytes.")


def _stored(connection: Connection, entry: Occurrence) -> Occurrence | None:
    return occurrences.at(connection, [entry.location]).get(entry.location)


def _stale(before: Occurrence | None, change: Change) -> Receipt | None:
    if before and 0 < change.sequence <= before.sequence:
        image_id = None if before.removed else before.file_id
        return Receipt(status=Receipt.STATUS_STALE, id=image_id or "")
    return None


def _take_in(library: Library, change: Change) -> tuple[str, str, int]:
    """Where the file is from now on, its id and its size."""
    if change.content:
        name = library.blobs.put("uploads", change.content)
        return BLOB + name, name.rpartition("/")[2], len(change.content)
    location = registered(library, change.uri)
    try:
        if _size(location) > MAX_FILE_BYTES:
            raise TooLarge(f"{display(location)} is over the limit of {MAX_FILE_BYTES:,} bytes.")
        return location, *checksum(read_chunks(location))
    except OSError as error:
        raise BadInput(f"Cannot read {display(location)}: {cause_of(error)}.") from None


def _size(location: str) -> int:
    address = address_of(location)
    if location.startswith(S3):
        bucket, key = split_address(address)
        with reaching(address):
            return bucket_store(bucket).head(key)["size"]
    if not Path(address).is_file():  # reading a pipe would never end
        raise FileNotFoundError
    return Path(address).stat().st_size


def registered(library: Library, address: str) -> str:
    """The location of `address`, with links and `..` resolved, if it is inside a source."""
    plain = not _IN_NO_NAME.search(address) and not {".", ".."} & set(address.split("/"))
    if plain and (address.startswith(S3) or Path(address).is_absolute()):
        location = locate(address)
        with library.catalog.read() as connection:
            if sources.covering(connection, location):
                return location
    raise BadInput(f"{address!r} is not inside a registered folder or s3:// prefix.")


def _texts(change: Change) -> Iterator[Text]:
    try:
        metadata = MessageToDict(change.metadata)
    except ValueError as error:
        raise BadInput(f"The metadata cannot be read: {error}") from None
    for heading, given in sorted(metadata.items()):
        field = field_name(heading)
        for value in given if isinstance(given, list) else [given]:
            if not field or isinstance(value, dict | list):
                raise BadInput(f"The metadata {heading!r} needs a name, and strings or numbers.")
            whole = isinstance(value, float) and value.is_integer()
            text = "" if value is None else str(int(value) if whole else value)
            for part in text.split(";") if field == "keywords" else [text]:
                if part.strip():
                    yield Text(field=field, value=part.strip(), source="caller")
