"""Opening editions of the index. What one shares with the last is not opened again."""

import threading

import numpy as np

from picmesh_gateway.index.edition import Edition, SegmentFiles
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.segment import Segment
from picmesh_gateway.index.snapshot import Snapshot


class IndexReader:
    """For one index, the library's or the visitors'. It may be used from any thread."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._latest: Snapshot | None = None
        self._segments: dict[SegmentFiles, Segment] = {}
        self._opening = threading.Lock()

    def open(self, edition: Edition) -> Snapshot:
        """Raises `IndexUnreadable`, also if a later edition has replaced some of its files."""
        with self._opening:
            if self._latest is None or self._latest.edition != edition:
                self._latest = self._opened(edition)
            return self._latest

    def _opened(self, edition: Edition) -> Snapshot:
        dead = self._files.map(edition.dead).content if edition.dead else b""
        # Each is kept as soon as it is open. From S3 the large ones take long, and by then the
        # small ones may have been replaced: the next try must not begin again.
        self._segments = {n: s for n, s in self._segments.items() if n in edition.segments}
        for names in (names for names in edition.segments if names not in self._segments):
            self._segments[names] = Segment.open(self._files, names, edition.layout.dimensions)
        segments = [self._segments[names] for names in edition.segments]
        alive = np.ones(sum(map(len, segments)), bool)
        alive[np.frombuffer(dead, "<i8")] = False
        return Snapshot(edition, segments, alive)
