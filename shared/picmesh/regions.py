"""Regions between their wire form and numpy, for the services that make and read them."""

import zlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from picmesh.v1.regions_pb2 import RegionVectors, Segmentation

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.intp]
"""The index of each pixel's region, shape (height, width). Indices run from 0 without gaps."""

COLORS: tuple[str, ...] = (
    *("black", "gray", "white", "red", "orange", "yellow"),
    *("green", "blue", "purple", "pink", "brown"),
)


class Basic(NamedTuple):
    """Statistics A to Z of Rowe and Frew (1997), figure 3, each with a value for every region.

    Lengths are in pixels, and brightness runs from 0 to 255.
    """

    number: Floats
    area: Floats
    circumference: Floats
    """Sides of pixels that face another region."""
    border: Floats
    """Pixels on the picture's border."""
    min_x: Floats
    min_y: Floats
    max_x: Floats
    max_y: Floats
    x_skew: Floats
    """The centre of mass, from -1 at the picture's left to 1 at its right. Figure 3 speaks of the
    region's box, but the values in figure 4 are offsets from the middle of the picture."""
    y_skew: Floats
    red: Floats
    green: Floats
    blue: Floats
    red_deviation: Floats
    green_deviation: Floats
    blue_deviation: Floats
    variation: Floats
    """The mean change of brightness between adjacent cells."""
    x_correlation: Floats
    y_correlation: Floats
    boundary_strength: Floats
    """The mean distance in RGB across the boundary."""
    length: Floats
    diagonality: Floats
    curviness: Floats
    inflections: Floats
    right_angles: Floats
    closed: Floats
    """1 if the region is clear of the picture's border."""


DERIVED: tuple[str, ...] = (
    *("circularity", "narrowness", "marginality", "red", "green", "blue", "texture", "trend"),
    *("symmetry", "contrast", "diagonality", "curviness", "segments", "rectangularity"),
    *("size", "density", "height"),
)
"""Statistics a to q of their figure 5, in order."""


def derived_columns(*names: str) -> list[int]:
    return [DERIVED.index(name) for name in names]


def pack_labels(labels: Labels) -> Segmentation:
    height, width = labels.shape
    packed = zlib.compress(labels.astype(np.uint8).tobytes())
    return Segmentation(width=width, height=height, labels=packed)


def unpack_labels(segmentation: Segmentation) -> Labels:
    flat = np.frombuffer(zlib.decompress(segmentation.labels), np.uint8)
    return flat.reshape(segmentation.height, segmentation.width).astype(np.intp)


def overlaps(first: Labels, second: Labels, counts: tuple[int, int]) -> NDArray[np.intp]:
    """How many pixels have each pair of labels, shape `counts`."""
    pairs = first.ravel() * counts[1] + second.ravel()
    return np.bincount(pairs, minlength=counts[0] * counts[1]).reshape(counts)


def cell_overlaps(labels: Labels, cells: Labels, count: int) -> NDArray[np.intp]:
    """`overlaps` of the regions with `count` labels of another grid over the same picture."""
    rows, columns = (
        (2 * np.arange(own) + 1) * theirs // (2 * own)
        for own, theirs in zip(labels.shape, cells.shape, strict=True)
    )
    return overlaps(labels, cells[rows][:, columns], (labels.max() + 1, count))


def pack_vectors(vectors: Floats, space: str) -> RegionVectors:
    """From shape (regions, dimensions). A byte a dimension keeps cosines to about 0.001."""
    steps = np.rint(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
    return RegionVectors(space=space, vectors=[row.tobytes() for row in steps])


def unpack_vectors(packed: RegionVectors) -> Floats:
    """Shape (regions, dimensions), each of unit length."""
    steps = np.frombuffer(b"".join(packed.vectors), np.int8).reshape(len(packed.vectors), -1)
    vectors = steps.astype(np.float32)
    vectors /= np.sqrt(np.einsum("rd,rd->r", vectors, vectors))[:, None]
    return vectors
