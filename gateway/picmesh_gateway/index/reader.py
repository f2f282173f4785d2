"""Opening editions of the index. What one shares with the last is not opened again."""

import threading
from collections.abc import Iterable

import numpy as np

from picmesh_gateway.index.edition import Edition
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.segment import Segment
from picmesh_gateway.index.snapshot import Snapshot


class IndexReader:
    """May be used from any thread."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._latest: dict[bool, Snapshot] = {}  # the library's own table, and the visitors'
        self._opening = threading.Lock()

    def open(self, edition: Edition) -> Snapshot:
        """Raises `IndexUnreadable`, also if a later edition has replaced some of its files."""
        is_public = edition.scope is not None
        with self._opening:
            last = self._latest.get(is_public)
            if last is None or last.edition != edition:
                last = open_snapshot(self._files, edition, last.segments if last else ())
                self._latest[is_public] = last
            return last


def open_snapshot(files: Files, edition: Edition, opened: Iterable[Segment] = ()) -> Snapshot:
    known = {segment.names: segment for segment in opened}
    segments = [
        known.get(names) or Segment(files, names, edition.layout.dimensions)
        for names in edition.segments
    ]
    alive = np.ones(sum(map(len, segments)), bool)
    if edition.dead:
        alive[np.frombuffer(files.map(edition.dead).content, "<i8")] = False
    return Snapshot(edition, segments, alive)
