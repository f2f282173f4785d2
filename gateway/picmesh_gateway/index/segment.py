"""A segment: some rows of the index, in files that never change and are mapped into memory."""

import threading
from collections.abc import Iterable
from functools import cached_property
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa

from picmesh_gateway.index.arrays import Floats, Mask, Rows
from picmesh_gateway.index.columns import Columns
from picmesh_gateway.index.edition import SegmentFiles
from picmesh_gateway.index.files import Files, IndexUnreadable, Mapped
from picmesh_gateway.index.postings import exactly
from picmesh_gateway.index.rows import HAS_VECTOR
from picmesh_gateway.index.sketch import WORTH_SKETCHING, Sketch, Vectors, dot_products, make_sketch


class Leaders(NamedTuple):
    rows: Rows
    estimates: Floats
    ceiling: float
    """The highest estimate that a row which was left out can have."""


class Segment:
    def __init__(self, files: Files, names: SegmentFiles, dimensions: int) -> None:
        self.names = names
        self._mapped = {name: files.map(name) for name in names if name}
        try:
            table = pa.ipc.open_file(pa.py_buffer(self._mapped[names.columns].content)).read_all()
            self.columns = Columns.from_table(table)
            self.vectors = _vectors(self._mapped[names.vectors]).reshape(len(self), dimensions)
        except ValueError as error:  # a large file that was cut short
            raise IndexUnreadable(f"The search index is damaged: {error}.") from error
        self._sketch: Sketch | None = None
        self._loading = threading.Lock()

    def __len__(self) -> int:
        return len(self.columns)

    def verify(self) -> None:
        """Read it in full. Raises `IndexUnreadable` if it is damaged."""
        for mapped in self._mapped.values():
            mapped.verify()

    @cached_property
    def has_vector(self) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[_with_vectors(self.columns)] = True
        return mask

    def leaders(self, vector: Floats, where: Mask, count: int) -> Leaders:
        """At least `count` of the rows `where`, if there are so many: those nearest to `vector`."""
        # Scoring a vector exactly costs as much as scanning the sketches of a hundred.
        if self.names.sketch is None or np.count_nonzero(where) <= len(self) // 100:
            rows = np.flatnonzero(where)
            return Leaders(rows, dot_products(self.vectors, rows, vector), -np.inf)
        found, estimates = self._loaded(self.names.sketch).leaders(vector, where, count)
        return Leaders(found, estimates, estimates[-1] if len(found) == count else -np.inf)

    def _loaded(self, name: str) -> Sketch:
        with self._loading:
            if self._sketch is None:
                self._sketch = Sketch(np.frombuffer(self._mapped[name].content, np.uint8))
                self._mapped[name].release()  # Faiss keeps a copy
            return self._sketch


def save_segment(
    files: Files, columns: Columns, vectors: Iterable[Vectors], dimensions: int
) -> SegmentFiles:
    """`vectors` has one for each row, in any number of pieces, and zeros where a row has none."""

    def write_columns(file: BinaryIO) -> None:
        table = columns.to_table()
        with pa.ipc.new_file(file, table.schema) as writer:
            writer.write_table(table)

    names = SegmentFiles(
        files.save("arrow", write_columns),
        files.save("vectors", lambda file: file.writelines(piece.data for piece in vectors)),
    )
    if len(present := _with_vectors(columns)) < WORTH_SKETCHING:
        return names
    sketch = make_sketch(_vectors(files.map(names.vectors)).reshape(-1, dimensions), present)
    return names._replace(sketch=files.save("faiss", lambda file: file.write(sketch)))


def _vectors(mapped: Mapped) -> Vectors:
    return np.frombuffer(mapped.content, "<f2")


def _with_vectors(columns: Columns) -> Rows:
    return columns.postings["tags"].within(exactly([HAS_VECTOR])).rows
