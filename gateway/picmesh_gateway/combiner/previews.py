"""Previews on their way into the blob store, and out of it into tasks."""

from collections.abc import Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice

from picmesh.blobs import Blobs

KEPT = 256


class Previews:
    """Several services read each one, and on S3 every read or write is a round trip.

    So the latest stay in memory, and the others are read and written in parallel.
    """

    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._threads = ThreadPoolExecutor(8, "blobs")
        self._latest: dict[str, bytes] = {}

    def store(self, contents: Collection[bytes]) -> list[str]:
        """Returns their names."""
        names = list(self._threads.map(partial(self._blobs.put, "previews"), contents))
        self._keep(zip(names, contents, strict=True))
        return names

    def fetch(self, names: set[str]) -> dict[str, bytes]:
        """By name. Those that the store has lost are left out."""
        found = {name: self._latest[name] for name in names if name in self._latest}
        others = list(names.difference(found))
        read = zip(others, self._threads.map(self._read, others), strict=True)
        found |= {name: content for name, content in read if content}
        self._keep(found.items())
        return found

    def _read(self, name: str) -> bytes | None:
        try:
            return self._blobs.get(name)
        except FileNotFoundError:
            return None

    def _keep(self, previews: Iterable[tuple[str, bytes]]) -> None:
        for name, content in previews:
            self._latest.pop(name, None)
            self._latest[name] = content
        for name in list(islice(self._latest, max(0, len(self._latest) - KEPT))):
            del self._latest[name]
