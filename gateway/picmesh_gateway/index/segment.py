"""A segment: some rows of the index, in files that never change and are mapped into memory."""

import threading
from collections.abc import Iterable
from functools import cached_property
from typing import BinaryIO, NamedTuple, Self

import numpy as np
import pyarrow as pa

from picmesh_gateway.index.arrays import Floats, Mask, Rows
from picmesh_gateway.index.columns import Columns
from picmesh_gateway.index.edition import SegmentFiles
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.mapped import IndexUnreadable, Mapped
from picmesh_gateway.index.postings import exactly, starting
from picmesh_gateway.index.rows import HAS_VECTOR, VALUE_MARK
from picmesh_gateway.index.sketch import WORTH_SKETCHING, Sketch, Vectors, dot_products, make_sketch
from picmesh_gateway.ranges import number_span


class Leaders(NamedTuple):
    rows: Rows
    estimates: Floats
    ceiling: float
    """The highest estimate that a row which was left out can have."""


class Segment:
    def __init__(
        self, dimensions: int, columns: Mapped, vectors: Mapped, sketch: Mapped | None
    ) -> None:
        self.names = SegmentFiles(columns.name, vectors.name, sketch.name if sketch else None)
        self._mapped = [each for each in (columns, vectors, sketch) if each]
        try:
            table = pa.ipc.open_file(pa.py_buffer(columns.content)).read_all()
            self.columns = Columns.from_table(table)
            self.vectors = _vectors(vectors).reshape(len(self), dimensions)
        except (ValueError, OSError, KeyError, pa.ArrowException) as error:  # in a large file
            raise IndexUnreadable(f"The search index is damaged: {error}.") from error
        self._stored_vectors, self._stored_sketch = vectors, sketch
        self._sketch: Sketch | None = None
        self._loading = threading.Lock()
        self._shown_numbers: dict[str, tuple[Rows, Floats]] = {}

    @classmethod
    def open(cls, files: Files, names: SegmentFiles, dimensions: int) -> Self:
        sketch = files.map(names.sketch) if names.sketch else None
        return cls(dimensions, files.map(names.columns), files.map(names.vectors), sketch)

    @classmethod
    def save(
        cls, files: Files, columns: Columns, vectors: Iterable[Vectors], dimensions: int
    ) -> Self:
        """`vectors` has one for each row, in any number of pieces: zeros where a row has none."""

        def write_columns(file: BinaryIO) -> None:
            table = columns.to_table()
            with pa.ipc.new_file(file, table.schema) as writer:
                writer.write_table(table)

        saved = files.save("vectors", lambda file: file.writelines(piece.data for piece in vectors))
        sketch = None
        if len(present := _with_vectors(columns)) >= WORTH_SKETCHING:
            content = make_sketch(_vectors(saved).reshape(-1, dimensions), present)
            sketch = files.save("faiss", lambda file: file.write(content))
            saved.release()
        return cls(dimensions, files.save("arrow", write_columns), saved, sketch)

    def __len__(self) -> int:
        return len(self.columns)

    def verify(self) -> None:
        """Read it in full. Raises `IndexUnreadable` if it is damaged."""
        for mapped in self._mapped:
            mapped.verify()

    def release(self) -> None:
        for mapped in self._mapped:
            mapped.release()

    @cached_property
    def has_vector(self) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[_with_vectors(self.columns)] = True
        return mask

    def shown_numbers(self, field: str) -> tuple[Rows, Floats]:
        """Each value of a text field that reads as a number: its row, and that number."""
        if field not in self._shown_numbers:
            shown = self.columns.postings["shown"].within(starting(field + VALUE_MARK))
            spans = (number_span(term[len(field) + 1 :]) for term in shown.terms.to_pylist())
            numbers = np.repeat([s[0] if s else np.nan for s in spans], np.diff(shown.starts))
            known = ~np.isnan(numbers)
            self._shown_numbers[field] = shown.rows[known], numbers[known]
        return self._shown_numbers[field]

    def dot_products(self, vector: Floats, rows: Rows) -> Floats:
        if self._stored_sketch:  # or else every search reads them all, and they stay in memory
            size = self.vectors.strides[0]
            self._stored_vectors.fetch((rows * size).tolist(), size)
        return dot_products(self.vectors, rows, vector)

    def leaders(self, vector: Floats, where: Mask, count: int) -> Leaders:
        """At least `count` of the rows `where`, if there are so many: those nearest to `vector`."""
        # Scoring a vector exactly costs as much as scanning the sketches of hundreds.
        if self._stored_sketch is None or np.count_nonzero(where) <= len(self) // 400:
            rows = np.flatnonzero(where)
            return Leaders(rows, self.dot_products(vector, rows), -np.inf)
        with self._loading:
            if self._sketch is None:
                self._sketch = Sketch(np.frombuffer(self._stored_sketch.content, np.uint8))
                self._stored_sketch.release()  # Faiss keeps a copy
        found, estimates = self._sketch.leaders(vector, where, count)
        return Leaders(found, estimates, estimates[-1] if len(found) == count else -np.inf)


def _vectors(mapped: Mapped) -> Vectors:
    return np.frombuffer(mapped.content, "<f2")


def _with_vectors(columns: Columns) -> Rows:
    return columns.postings["tags"].within(exactly([HAS_VECTOR])).rows
