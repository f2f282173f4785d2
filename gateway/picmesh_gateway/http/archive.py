"""Originals as a ZIP file that is sent while it is made."""

import io
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from zipfile import ZipFile, ZipInfo

from picmesh.errors import NotFound, Unavailable
from picmesh.originals import CHUNK_BYTES
from picmesh_gateway import export
from picmesh_gateway.catalog import records
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.http.originals import file_name, open_original, place_of
from picmesh_gateway.library import Library

TABLE, MISSING = "pictures.csv", "missing.txt"

_UNSAFE = re.compile(r'[\x00-\x1f\\/:*?"<>|]')


class _Outlet(io.BytesIO):
    """Cannot seek, which tells `ZipFile` never to go back over what it has written."""

    def seek(self, *_: int) -> int:
        raise io.UnsupportedOperation

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        self.truncate(super().seek(0))
        return written


def table(library: Library, ids: Sequence[str]) -> bytes:
    """With the mark by which spreadsheets recognise UTF-8."""
    export.write_table(library, ids, text := io.StringIO(newline=""))
    return text.getvalue().encode("utf-8-sig")


def zipped(library: Library, ids: Sequence[str]) -> Iterator[bytes]:
    """The files, their table and, if some are out of reach, a list of those."""
    outlet, taken, missing = _Outlet(), {TABLE, MISSING}, []
    with ZipFile(outlet, "w") as archive:
        for record in _one_a_file(library, ids):
            place = place_of(record)
            try:
                file = open_original(record, library.blobs)
            except (NotFound, Unavailable) as error:
                missing.append(f"{place}: {error}\n")
                continue
            entry = ZipInfo(_free_name(place, taken), time.localtime()[:6])
            entry.file_size = record.size  # decides whether it needs 64-bit sizes
            with file, archive.open(entry, "w") as member:
                while chunk := file.read(CHUNK_BYTES):
                    member.write(chunk)
                    yield outlet.drain()
        archive.writestr(TABLE, table(library, ids))
        if missing:
            archive.writestr(MISSING, "".join(missing))
    yield outlet.drain()


def _one_a_file(library: Library, ids: Sequence[str]) -> Iterator[Record]:
    """The pages of a TIFF share their file. No connection is held while the client reads."""
    seen = set()
    for batch in batches(ids, 200):
        with library.catalog.read() as connection:
            found = list(records.stream(connection, batch, services=()))
        for record in found:
            if record.searchable and record.file_id not in seen:
                seen.add(record.file_id)
                yield record


def _free_name(location: str, taken: set[str]) -> str:
    """A name that unpacks on any system, also where letter case does not tell files apart."""
    wanted = PurePosixPath(_UNSAFE.sub("_", file_name(location))[-120:].strip(". ") or "picture")
    name, number = wanted.name, 1
    while name.casefold() in taken:
        name = f"{wanted.stem} ({(number := number + 1)}){wanted.suffix}"
    taken.add(name.casefold())
    return name
