"""The content-addressed store of previews, uploads and taught models, in a folder or on S3."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from obstore.store import LocalStore, S3Store

from picmesh.buckets import bucket_store, reaching, split_address
from picmesh.locations import S3
from picmesh.settings import Settings

Shelf = Literal["previews", "uploads", "models"]

# Scans pass over any folder that holds a file of this name.
OWN_FOLDER_MARK = ".picmesh-skip"


def blob_name(shelf: Shelf, sha256: str) -> str:
    return f"{shelf}/{sha256[:2]}/{sha256}"


class Blobs:
    """Reading a name that was never stored raises `FileNotFoundError`."""

    def __init__(self, settings: Settings) -> None:
        self._address = settings.blobs_url or str(settings.library / "blobs")
        self._store: S3Store | LocalStore | None = None

    @property
    def _objects(self) -> S3Store | LocalStore:
        # Opened on first use: most services never read a blob, and may have no disk to write to.
        if self._store is None:
            if self._address.startswith(S3):
                bucket, prefix = split_address(self._address.rstrip("/"))
                self._store = bucket_store(bucket, prefix or None)
            else:
                self._store = LocalStore(self._address, mkdir=True)
                if not (mark := Path(self._address, OWN_FOLDER_MARK)).exists():
                    mark.touch()
        return self._store

    def put(self, shelf: Shelf, content: bytes) -> str:
        """Store `content` atomically and return its name."""
        name = blob_name(shelf, hashlib.sha256(content).hexdigest())
        with reaching(self._address):
            self._objects.put(name, content)
        if shelf != "previews" and isinstance(self._objects, LocalStore):
            # An upload may be the only copy, and must outlive a power cut. A preview is made again.
            with Path(self._address, name).open("rb+") as file:
                os.fsync(file.fileno())
        return name

    def get(self, name: str) -> bytes:
        with reaching(self._address):
            return bytes(self._objects.get(name).bytes())

    def chunks(self, name: str) -> Iterator[bytes]:
        with reaching(self._address):
            yield from map(bytes, self._objects.get(name).stream())

    def __contains__(self, name: str) -> bool:
        with suppress(FileNotFoundError), reaching(self._address):
            self._objects.head(name)
            return True
        return False

    def delete(self, name: str) -> None:
        with suppress(FileNotFoundError), reaching(self._address):
            self._objects.delete(name)
