"""Reading original files, wherever they are. Nothing here, or anywhere else, writes to one."""

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from picmesh.blobs import Blobs
from picmesh.buckets import bucket_store, reaching, split_address
from picmesh.errors import Unavailable
from picmesh.locations import BLOB, FILE, S3, address_of, display
from picmesh.v1.service_pb2 import Original

CHUNK_BYTES = 1 << 20


def read_chunks(location: str) -> Iterator[bytes]:
    """The content of a file or an S3 object. Raises `OSError` or `Unavailable`."""
    address = address_of(location)
    if location.startswith(S3):
        bucket, key = split_address(address)
        with reaching(address):
            yield from map(bytes, bucket_store(bucket).get(key).stream(CHUNK_BYTES))
    else:
        with Path(address).open("rb", buffering=0) as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk


def read_start(location: str, length: int) -> bytes:
    """At most `length` bytes from the start of a file or an S3 object."""
    address = address_of(location)
    if not location.startswith(S3):
        with Path(address).open("rb") as file:
            return file.read(length)
    bucket, key = split_address(address)
    with reaching(address):
        return bytes(bucket_store(bucket).get_range(key, start=0, length=length))


def checksum(chunks: Iterable[bytes]) -> tuple[str, int]:
    """The SHA-256 of the content, and its size in bytes."""
    digest, size = hashlib.sha256(), 0
    for chunk in chunks:
        digest.update(chunk)
        size += len(chunk)
    return digest.hexdigest(), size


def cause_of(error: Exception) -> str:
    if isinstance(error, FileNotFoundError):
        return "it is not there"
    return getattr(error, "strerror", None) or str(error)


@contextmanager
def local_copy(original: Original, blobs: Blobs) -> Iterator[Path]:
    """A local file with the original's content.

    Results are filed under the content's hash, so a file that was overwritten since it was scanned
    must not be analysed in the old content's name.
    """
    with ExitStack() as cleanup:
        if not original.uris:
            yield cleanup.enter_context(_spooled([original.content]))
            return
        causes = []
        for location in original.uris:
            try:
                if location.startswith(FILE):
                    path = Path(address_of(location))
                elif location.startswith(BLOB):
                    path = cleanup.enter_context(
                        _spooled(blobs.chunks(location.removeprefix(BLOB)))
                    )
                else:
                    path = cleanup.enter_context(_spooled(read_chunks(location)))
                with path.open("rb") as file:
                    found = hashlib.file_digest(file, "sha256").hexdigest()
            except (OSError, Unavailable) as error:
                causes.append(f"cannot read {display(location)}: {cause_of(error)}")
                continue
            if found == original.sha256:
                yield path
                return
            causes.append(f"{display(location)} has changed since it was scanned")
        raise Unavailable("; ".join(causes))


@contextmanager
def _spooled(chunks: Iterable[bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="picmesh-") as folder:
        path = Path(folder, "original")
        with path.open("wb") as file:
            file.writelines(chunks)
        yield path
