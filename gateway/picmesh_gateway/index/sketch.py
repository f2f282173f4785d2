"""Dot products with many vectors: estimated from a sketch of them, or exact. Pure.

Words lie far from all pictures, so a query's best matches are spread over every cluster, and a
search that visits a few clusters misses them. Every vector is scanned instead, at two bits a
dimension, by product quantization with tables in SIMD registers (André and others, 2015).
"""

from functools import cache
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from picmesh_gateway.index.arrays import Floats, Mask, Rows

Vectors = NDArray[np.float16]
"""Shape (rows, dimensions)."""

WORTH_SKETCHING = 2048  # vectors; fewer are as quickly scored exactly
_SAMPLE = 768
_AT_ONCE = 1024  # vectors; as 32-bit floats, they still fit the processor's cache


def make_sketch(vectors: Vectors, present: Rows) -> bytes:
    """`present` are the rows that have a vector, at least `WORTH_SKETCHING` of them."""
    faiss.omp_set_num_threads(1)  # for this thread. The other cores are the services'.
    pairs = (vectors.shape[1] + 1) // 2
    index = faiss.IndexPQFastScan(2 * pairs, pairs, 4, faiss.METRIC_INNER_PRODUCT)
    index.pq.cp.niter = 6
    index.train(_paired(widen(vectors[np.random.default_rng(0).choice(present, _SAMPLE, False)])))
    for start in range(0, len(vectors), 8 * _AT_ONCE):
        index.add(_paired(widen(vectors[start : start + 8 * _AT_ONCE])))
    return bytes(faiss.serialize_index(index))


class Sketch:
    """May be used from any thread."""

    def __init__(self, stored: NDArray[np.uint8]) -> None:
        self._index = faiss.deserialize_index(stored)

    def leaders(self, vector: Floats, where: Mask, count: int) -> tuple[Rows, Floats]:
        """The rows `where` with the `count` highest estimates, and those, from the highest down."""
        faiss.omp_set_num_threads(1)
        bits = np.packbits(where, bitorder="little")
        only = faiss.SearchParameters(sel=faiss.IDSelectorBitmap(bits))
        (estimates,), (rows,) = self._index.search(_paired(vector[None]), count, params=only)
        return rows[rows >= 0], estimates[rows >= 0]


def dot_products(vectors: Vectors, rows: Rows, vector: Floats) -> Floats:
    products = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _AT_ONCE):
        span = slice(start, start + _AT_ONCE)
        # Not BLAS, whose rounding depends on a row's position: equal vectors must tie.
        products[span] = np.einsum("rd,d->r", widen(vectors.take(rows[span], axis=0)), vector)
    return products


def widen(vectors: Vectors) -> NDArray[np.float32]:
    """As 32-bit floats, several times as fast as by numpy."""
    faiss.omp_set_num_threads(1)
    wide: NDArray[np.float32] = _half_floats(vectors.shape[1]).decode(vectors.view(np.uint8))
    return wide


@cache
def _half_floats(dimensions: int) -> Any:
    return faiss.ScalarQuantizer(dimensions, faiss.ScalarQuantizer.QT_fp16)


def _paired(vectors: Floats) -> Floats:
    return np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] % 2 else vectors
