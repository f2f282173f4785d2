"""Sums over regions, and over pairs of adjacent pixels."""

from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from picmesh.regions import Floats, Labels

_Scalar = TypeVar("_Scalar", bound=np.generic)


def adjacent(image: NDArray[_Scalar]) -> tuple[NDArray[_Scalar], NDArray[_Scalar]]:
    """The two ends of every pair of pixels that share a side: rows' pairs, then columns'."""
    flat = (-1, *image.shape[2:])
    return (
        np.concatenate([image[:, :-1].reshape(flat), image[:-1].reshape(flat)]),
        np.concatenate([image[:, 1:].reshape(flat), image[1:].reshape(flat)]),
    )


def steps(image: Floats) -> Floats:
    """The distance in colour across each `adjacent` pair of an image (height, width, channels)."""
    change = np.subtract(*adjacent(image))
    return np.asarray(np.sqrt(np.einsum("pc,pc->p", change, change)))


def totals(labels: Labels, planes: Iterable[NDArray[Any]], count: int) -> Floats:
    """Each plane, shaped like `labels`, summed over each region. Shape (count, planes)."""
    flat = labels.ravel()
    return np.column_stack([np.bincount(flat, plane.ravel(), count) for plane in planes])


def boxes(labels: Labels, count: int) -> NDArray[np.intp]:
    """The least x and y, then the greatest x and y, of each region. Shape (count, 4)."""
    rows, columns = np.indices(labels.shape).reshape(2, -1)
    flat = labels.ravel()
    corners = np.repeat([[labels.size], [labels.size], [0], [0]], count, axis=1)
    extremes = (np.minimum, np.minimum, np.maximum, np.maximum)
    for corner, extreme, places in zip(corners, extremes, (columns, rows) * 2, strict=True):
        extreme.at(corner, flat, places)
    return corners.T


def on_border(labels: Labels) -> Labels:
    """The labels of the picture's outermost pixels, each once."""
    return np.concatenate([labels[0], labels[-1], labels[1:-1, 0], labels[1:-1, -1]])


def largest_first(labels: Labels) -> Labels:
    """The same regions, numbered from 0 by falling area."""
    order = np.argsort(-np.bincount(labels.ravel()), kind="stable")
    return np.argsort(order)[labels]
