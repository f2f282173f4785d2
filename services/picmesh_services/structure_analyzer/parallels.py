"""Parallel groups, and the significant ones among them."""

import math

import numpy as np
from numpy.typing import NDArray

from picmesh_services.structure_analyzer.graphs import components
from picmesh_services.structure_analyzer.junctions import Indices
from picmesh_services.structure_analyzer.lines import Floats, Lines, cross

_ANGLE = math.radians(5)
_LENGTH_RATIO = 0.5
_OVERLAP = 0.6
"""Of the shorter line's projection."""
_SEPARATION = 1.5
"""In lengths of the longer line, and never over `_FARTHEST`."""
_FARTHEST = 40.0
_ARM_ANGLE = math.radians(10)
_MARGIN = 0.1
"""By which a line may lie outside a junction's far sides, as a share of its arms."""


def parallel_groups(lines: Lines) -> list[list[int]]:
    """Sets of lines, each parallel to another of similar length that lies near and beside it."""
    longer, shorter = lines.aligned_pairs(_ANGLE)
    similar = lines.lengths[shorter] >= _LENGTH_RATIO * lines.lengths[longer]
    longer, shorter = longer[similar], shorter[similar]
    along, across = lines.seen_from(longer, shorter)
    length = lines.lengths[longer]
    near = np.abs(across.mean(axis=0)) <= np.minimum(_SEPARATION * length, _FARTHEST)
    longer, shorter, along, length = longer[near], shorter[near], along[:, near], length[near]

    # On a wall seen obliquely, sills slope and so slide past each other, but they still stand one
    # above the other. So overlap may also be along the picture's axis that is nearer to the lines.
    axis = np.abs(lines.directions[longer]).argmax(axis=1)
    beside = _overlap(np.stack([np.zeros_like(length), length]), along) | _overlap(
        lines.ends[longer, :, axis].T, lines.ends[shorter, :, axis].T
    )
    return components(np.column_stack([longer, shorter])[beside].tolist())


def significant_groups(lines: Lines, groups: list[list[int]], corners: Indices) -> list[list[int]]:
    """The groups with a line that a junction encloses. A U encloses what its two Ls do."""
    enclosed = set(np.flatnonzero(_enclosed(lines, corners)).tolist())
    return [group for group in groups if not enclosed.isdisjoint(group)]


def _overlap(longer: Floats, shorter: Floats) -> NDArray[np.bool_]:
    """Of intervals with their ends in either order, each of shape (2, pairs)."""
    low, high = np.minimum(*shorter), np.maximum(*shorter)
    shared = np.minimum(high, np.maximum(*longer)) - np.maximum(low, np.minimum(*longer))
    return np.asarray(shared >= _OVERLAP * (high - low))


def _enclosed(lines: Lines, corners: Indices) -> NDArray[np.bool_]:
    """Which lines run along an arm of some L, with their middle in the parallelogram that it spans.

    A parallelogram is what a rectangle looks like from the side. An L's own arms do not count.
    """
    points = lines.ends.reshape(-1, 2)
    # Each of shape (corners, 1, 2), to broadcast over the lines.
    first, second = (points[corners ^ 1] - points[corners]).swapaxes(0, 1)[:, :, None]
    offsets = lines.ends.mean(axis=1) - points[corners].mean(axis=1, keepdims=True)
    area = cross(first, second)
    u, v = cross(offsets, second) / area, cross(first, offsets) / area
    inside = (np.minimum(u, v) >= 0) & (np.maximum(u, v) <= 1 + _MARGIN)
    np.put_along_axis(inside, corners // 2, False, axis=1)
    cosines = np.abs(lines.directions[corners.T // 2] @ lines.directions.T).max(axis=0)
    return np.asarray((inside & (cosines > math.cos(_ARM_ANGLE))).any(axis=0))
