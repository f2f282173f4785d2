"""The index's files, in a folder or on S3. Each is written once, and its name holds its CRC-32."""

import os
import re
import tempfile
import uuid
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from picmesh.buckets import bucket_store, reaching, split_address
from picmesh.locations import S3
from picmesh.settings import Settings
from picmesh_gateway.index.mapped import IndexUnreadable, Mapped

_NAME = re.compile(r"[0-9a-f]{32}-[0-9a-f]{8}\.[a-z]+|[0-9a-f]{32}\.partial")

Write = Callable[[BinaryIO], object]


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path

    def save(self, kind: str, write: Write) -> Mapped:
        self._path.mkdir(parents=True, exist_ok=True)
        draft = self._path / f"{uuid.uuid4().hex}.partial"
        try:
            with draft.open("w+b") as file:
                name = _fill(file, kind, write)
                os.fsync(file.fileno())
            draft.rename(self._path / name)
        finally:
            draft.unlink(missing_ok=True)
        return self.map(name)

    def map(self, name: str) -> Mapped:
        with (self._path / name).open("rb") as file:
            return Mapped(name, file)

    def names(self) -> list[str]:
        return [path.name for path in self._path.glob("*")]

    def delete(self, name: str) -> None:
        with suppress(PermissionError):  # Windows keeps a mapped file; a later try will succeed
            (self._path / name).unlink(missing_ok=True)


class Bucket:
    """A file is mapped from a nameless temporary copy, which cannot be left behind."""

    def __init__(self, address: str) -> None:
        bucket, prefix = split_address(address.rstrip("/"))
        self._address, self._objects = address, bucket_store(bucket, prefix or None)

    def save(self, kind: str, write: Write) -> Mapped:
        with tempfile.TemporaryFile() as file, reaching(self._address):
            name = _fill(file, kind, write)
            file.seek(0)
            self._objects.put(name, file)
            return Mapped(name, file)

    def map(self, name: str) -> Mapped:
        with tempfile.TemporaryFile() as file, reaching(self._address):
            file.writelines(self._objects.get(name).stream())
            file.flush()
            return Mapped(name, file)

    def names(self) -> list[str]:
        with reaching(self._address):
            return [each["path"] for each in self._objects.list_with_delimiter()["objects"]]

    def delete(self, name: str) -> None:
        with reaching(self._address):
            self._objects.delete(name)


class Files:
    def __init__(self, settings: Settings) -> None:
        address = settings.index_url or str(settings.library / "index")
        self._place = Bucket(address) if address.startswith(S3) else Folder(Path(address))

    def save(self, kind: str, write: Write) -> Mapped:
        """Store what `write` writes, under a new name that ends in `kind`."""
        return self._place.save(kind, write)

    def map(self, name: str) -> Mapped:
        try:
            return self._place.map(name)
        except FileNotFoundError:
            raise IndexUnreadable(f"The search index's file {name} is missing.") from None

    def keep_only(self, names: Collection[str]) -> None:
        """Delete the index's other files. Any that picmesh did not name are left."""
        for name in self._place.names():
            if _NAME.fullmatch(name) and name not in names:
                self._place.delete(name)


def _fill(file: BinaryIO, kind: str, write: Write) -> str:
    write(file)
    file.seek(0)
    checksum = 0
    for chunk in iter(partial(file.read, 4 << 20), b""):
        checksum = zlib.crc32(chunk, checksum)
    return f"{uuid.uuid4().hex}-{checksum:08x}.{kind}"
