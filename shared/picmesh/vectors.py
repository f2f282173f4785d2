"""Vectors between their wire form and numpy."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from picmesh.v1.service_pb2 import Vector


def pack(values: ArrayLike, space: str) -> Vector:
    """Scale `values`, shape (dimensions,), to unit length and store them as half floats."""
    exact = np.asarray(values, np.float32)
    return Vector(space=space, values=(exact / np.linalg.norm(exact)).astype("<f2").tobytes())


def unpack(vector: Vector) -> NDArray[np.float32]:
    return np.frombuffer(vector.values, "<f2").astype(np.float32)


def unpack_all(vectors: Iterable[Vector]) -> NDArray[np.float32]:
    """Shape (vectors, dimensions)."""
    return np.array([unpack(vector) for vector in vectors])
