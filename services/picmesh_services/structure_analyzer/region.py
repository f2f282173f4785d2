"""The man-made region: convex hulls of primitive structures, merged for as long as any touch."""

from collections.abc import Iterable

import cv2
import numpy as np

from picmesh_services.structure_analyzer.lines import Floats

_CLOSE = 4.0
_PADDING = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]], np.float32) * _CLOSE / 2


class _Hull:
    def __init__(self, points: Floats) -> None:
        self.corners = _convex(points)
        # Hulls that are close overlap once both are padded. That also gives a bare line an area.
        self._padded = _convex(self.corners[:, None] + _PADDING)

    def touches(self, other: "_Hull") -> bool:
        return cv2.intersectConvexConvex(self._padded, other._padded)[0] > 0


def merged_hulls(structures: Iterable[Floats]) -> list[Floats]:
    """Convex regions that are not close to each other, largest first, each of shape (corners, 2).

    A structure is any array of points. The paper merges level by level. A hull only ever grows, so
    taking the structures one at a time ends at the same regions.
    """
    apart: list[_Hull] = []
    for points in structures:
        hull = _Hull(points)
        while touching := [other for other in apart if hull.touches(other)]:
            apart = [other for other in apart if other not in touching]
            hull = _Hull(np.concatenate([part.corners for part in (hull, *touching)]))
        apart.append(hull)
    return sorted((hull.corners for hull in apart), key=cv2.contourArea, reverse=True)


def _convex(points: Floats) -> Floats:
    return np.asarray(cv2.convexHull(points.reshape(-1, 2)), np.float32).reshape(-1, 2)
