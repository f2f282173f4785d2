"""Perceptual grouping from start to end: the paper's higher-level analysis."""

from dataclasses import dataclass
from itertools import chain

import cv2
import numpy as np
from numpy.typing import NDArray

from picmesh_services.structure_analyzer import junctions, parallels
from picmesh_services.structure_analyzer.junctions import Indices
from picmesh_services.structure_analyzer.lines import (
    Floats,
    Lines,
    line_segments,
    longer_lines,
    working_size,
)
from picmesh_services.structure_analyzer.polygons import polygons
from picmesh_services.structure_analyzer.region import merged_hulls


@dataclass(frozen=True)
class Grouping:
    size: tuple[int, int]
    """Width and height of the picture in which all else is measured."""
    lines: Lines
    l_junctions: Indices
    """Their lines, shape (junctions, 2)."""
    u_junctions: Indices
    """Their lines, shape (junctions, 3)."""
    parallel_groups: list[list[int]]
    significant_groups: list[list[int]]
    polygons: list[Floats]
    regions: list[Floats]
    """Largest first. That one is the paper's region of interest."""

    def members(self) -> list[set[int]]:
        """The lines in L junctions, in U junctions and in significant parallel groups."""
        kinds = self.l_junctions.tolist(), self.u_junctions.tolist(), self.significant_groups
        return [set(chain.from_iterable(kind)) for kind in kinds]

    def feature(self) -> Floats:
        """Those three as shares of all lines: the paper's equation 1."""
        return np.array([len(m) / max(1, len(self.lines)) for m in self.members()], np.float32)

    def fractions(self, points: Floats) -> Floats:
        """Points as fractions of the picture."""
        return np.clip(points / np.array(self.size, np.float32), 0, 1)


def group_picture(grey: NDArray[np.uint8]) -> Grouping:
    """`grey` has shape (height, width), at any size."""
    height, width = grey.shape
    size = working_size(width, height)
    # OpenCV's averaging is slow at uneven ratios, and only needed where pixels would be skipped.
    method = cv2.INTER_AREA if width > 2 * size[0] else cv2.INTER_LINEAR
    working = np.asarray(cv2.resize(grey, size, interpolation=method), np.uint8)
    return group_segments(line_segments(working), size)


def group_segments(segments: Floats, size: tuple[int, int]) -> Grouping:
    """`segments` has shape (segments, 2, 2)."""
    lines = longer_lines(segments)
    coterminating = junctions.coterminations(lines)
    corners = junctions.l_junctions(lines, coterminating)
    groups = parallels.parallel_groups(lines)
    significant = parallels.significant_groups(lines, groups, corners)
    closed = polygons(lines, coterminating)
    return Grouping(
        size=size,
        lines=lines,
        l_junctions=corners // 2,
        u_junctions=junctions.u_junctions(lines, corners),
        parallel_groups=groups,
        significant_groups=significant,
        polygons=closed,
        regions=merged_hulls([*(lines.ends[group] for group in groups), *closed]),
    )
