"""Where lines end together: coterminations, and the L and U junctions among them.

An end is numbered as in `Lines.ends.reshape(-1, 2)`. So end `e` belongs to line `e // 2`, whose
other end is `e ^ 1`.
"""

import math

import numpy as np
from numpy.typing import NDArray

from picmesh_services.structure_analyzer.lines import Lines, cross, where

Indices = NDArray[np.intp]

_REACH = 7.0
_LEAST_ANGLE = math.radians(25)
# Perspective skews a right angle.
_L_TOLERANCE = math.radians(30)


def coterminations(lines: Lines) -> Indices:
    """Pairs of ends, shape (pairs, 2), that lie close together on lines that are not parallel."""
    x, y = lines.ends.reshape(-1, 2).T.copy()
    pairs = np.column_stack(where((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2 <= _REACH**2))
    return _meeting_at(lines, pairs[pairs[:, 0] < pairs[:, 1]], _LEAST_ANGLE)


def l_junctions(lines: Lines, coterminating: Indices) -> Indices:
    """The coterminations at about a right angle."""
    return _meeting_at(lines, coterminating, math.pi / 2 - _L_TOLERANCE)


def u_junctions(lines: Lines, corners: Indices) -> Indices:
    """Lines (arm, base, arm), shape (junctions, 3): an L at each end of a base, turning one way."""
    on_base, on_arm = np.concatenate([corners, corners[:, ::-1]]).T
    points = lines.ends.reshape(-1, 2)
    left = cross(lines.directions[on_base // 2], points[on_arm ^ 1] - points[on_arm]) > 0
    starts, stops = np.flatnonzero(on_base % 2 == 0), np.flatnonzero(on_base % 2)
    first, second = where(
        (on_base[starts, None] + 1 == on_base[stops]) & (left[starts, None] == left[stops])
    )
    first, second = starts[first], stops[second]
    return np.column_stack([on_arm[first] // 2, on_base[first] // 2, on_arm[second] // 2])


def _meeting_at(lines: Lines, pairs: Indices, least_angle: float) -> Indices:
    first, second = lines.directions[pairs.T // 2]
    steep: Indices = pairs[np.abs(cross(first, second)) >= math.sin(least_angle)]
    return steep
