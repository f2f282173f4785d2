"""Line segments, and the longer lines that collinear ones add up to.

Lengths here and in the other stages are pixels of the working picture, which has `AREA` of them.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

AREA = 224 * 224
MAX_SEGMENTS = 320
MAX_LINES = 160
"""Only the longest are kept. Every later stage compares pairs, so these bound its time."""

_COLLINEAR_ANGLE = math.radians(8)
_COLLINEAR_OFFSET = 2.0
_COLLINEAR_GAP = 5.0
_SHORTEST_SEGMENT = 5.0
_SHORTEST_LINE = 10.0


@dataclass(frozen=True)
class Lines:
    """Straight lines, longest first."""

    ends: Floats
    """Shape (lines, 2, 2): each end's x and y."""
    lengths: Floats
    directions: Floats
    """Shape (lines, 2): unit vectors from the first end to the second."""

    @classmethod
    def longest(cls, ends: Floats, *, shortest: float, most: int) -> "Lines":
        spans = ends[:, 1] - ends[:, 0]
        lengths = np.hypot(*spans.T)
        kept = np.argsort(-lengths, kind="stable")[: min(most, int((lengths >= shortest).sum()))]
        return cls(ends[kept], lengths[kept], spans[kept] / lengths[kept, None])

    def __len__(self) -> int:
        return len(self.ends)

    def aligned_pairs(self, angle: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The longer and the shorter of each pair whose orientations differ by under `angle`."""
        longer, shorter = where(np.abs(self.directions @ self.directions.T) > math.cos(angle))
        return longer[longer < shorter], shorter[longer < shorter]

    def seen_from(self, bases: NDArray[np.intp], others: NDArray[np.intp]) -> tuple[Floats, Floats]:
        """How far the ends of each other line lie along its base and across it. Each (2, pairs)."""
        x, y = (self.ends.take(others, axis=0) - self.ends.take(bases, axis=0)[:, :1]).T
        cosine, sine = self.directions.take(bases, axis=0).T
        return x * cosine + y * sine, y * cosine - x * sine


def where(matrix: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """`np.nonzero`, which is several times slower on two dimensions than on one."""
    return np.divmod(np.flatnonzero(matrix), max(1, matrix.shape[1]))


def cross(first: Floats, second: Floats) -> Floats:
    """Of vectors whose last axis is x and y."""
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def working_size(width: int, height: int) -> tuple[int, int]:
    """One scale for every picture lets thresholds mean the same in all, and fixes the cost."""
    scale = math.sqrt(AREA / (width * height))
    return max(1, round(width * scale)), max(1, round(height * scale))


def line_segments(grey: NDArray[np.uint8]) -> Floats:
    """Shape (segments, 2, 2), by LSD (Grompone von Gioi and others)."""
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_NONE, scale=0.8).detect(grey)[0]
    # OpenCV measures from the centre of the first pixel, and picmesh from its corner.
    return np.asarray([] if found is None else found + 0.5, np.float32).reshape(-1, 2, 2)


def longer_lines(segment_ends: Floats) -> Lines:
    """Joins segments that are nearly collinear and overlap or nearly meet, and drops short lines.

    Each segment is measured against the longest of its run, not against its neighbour: otherwise
    the pieces of a curve would chain into a line.
    """
    segments = Lines.longest(segment_ends, shortest=_SHORTEST_SEGMENT, most=MAX_SEGMENTS)
    bases, others = segments.aligned_pairs(_COLLINEAR_ANGLE)
    along, across = segments.seen_from(bases, others)
    collinear = np.abs(across).max(axis=0) <= _COLLINEAR_OFFSET
    pieces: dict[int, dict[int, list[float]]] = {}
    for base, other, span in zip(
        bases[collinear].tolist(),
        others[collinear].tolist(),
        np.sort(along.T[collinear]).tolist(),
        strict=True,
    ):
        pieces.setdefault(base, {})[other] = span

    extents = np.column_stack([np.zeros_like(segments.lengths), segments.lengths])
    absorbed: set[int] = set()
    for base, spans in pieces.items():
        if base not in absorbed:
            free = {other: span for other, span in spans.items() if other not in absorbed}
            extents[base], taken = _extend(float(segments.lengths[base]), free)
            absorbed |= taken
    ends = segments.ends[:, :1] + extents[:, :, None] * segments.directions[:, None]
    ends = np.delete(ends, list(absorbed), axis=0)
    return Lines.longest(ends, shortest=_SHORTEST_LINE, most=MAX_LINES)


def _extend(length: float, spans: dict[int, list[float]]) -> tuple[tuple[float, float], set[int]]:
    """Grows the interval from 0 to `length` over the spans within reach, nearest first."""
    low, high, taken = 0.0, length, set()
    for other, (start, stop) in sorted(spans.items(), key=lambda s: max(s[1][0], -s[1][1])):
        if start <= high + _COLLINEAR_GAP and stop >= low - _COLLINEAR_GAP:
            low, high = min(low, start), max(high, stop)
            taken.add(other)
    return (low, high), taken
