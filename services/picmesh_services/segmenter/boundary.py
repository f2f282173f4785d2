"""The shape of a region's smoothed boundary: statistics U to Y of Rowe and Frew's figure 3."""

import cmath
import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

_Item = TypeVar("_Item")

_SMOOTHING = 1.5  # pixels by which the polygon may leave the boundary
_RIGHT_ANGLE_SLACK = math.radians(15)
_DIAGONAL = math.tan(math.pi / 8)  # the slope from which a side is nearer a diagonal than an axis


class Shape(NamedTuple):
    length: float
    """In pixels."""
    diagonality: float
    """The share of the length that runs diagonally."""
    curviness: float
    """All turns added up, in radians, less the full circle that a closed boundary must make."""
    inflections: int
    right_angles: int


def shape(mask: NDArray[np.bool_]) -> Shape:
    """Sides along the picture's border are left out, since they say nothing about the region."""
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    corners = cv2.approxPolyDP(max(contours, key=len), _SMOOTHING, closed=True)[:, 0].tolist()
    bottom, right = (side - 1 for side in mask.shape)
    # As complex numbers, the quotient of two sides has the angle of the turn between them.
    sides = [
        0j if x == to_x in (0, right) or y == to_y in (0, bottom) else complex(to_x - x, to_y - y)
        for (x, y), (to_x, to_y) in _around(corners)
    ]
    turns = [
        cmath.phase(after / before) if before and after else 0 for before, after in _around(sides)
    ]
    length = sum(map(abs, sides))
    diagonal = sum(abs(side) for side in sides if _is_diagonal(side))
    return Shape(
        length=length,
        diagonality=diagonal / length if length else 0,
        curviness=sum(map(abs, turns)) - (math.tau if all(sides) else 0),
        inflections=sum(before * after < 0 for before, after in _around(turns)),
        right_angles=sum(abs(abs(turn) - math.pi / 2) < _RIGHT_ANGLE_SLACK for turn in turns),
    )


def _around(ring: list[_Item]) -> Iterable[tuple[_Item, _Item]]:
    return pairwise(ring + ring[:1])


def _is_diagonal(side: complex) -> bool:
    less, more = sorted((abs(side.real), abs(side.imag)))
    return less > _DIAGONAL * more
