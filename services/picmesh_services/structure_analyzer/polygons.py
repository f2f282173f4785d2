"""Closed figures, from the fundamental circuits of the cotermination graph."""

import math

import cv2
import numpy as np

from picmesh_services.structure_analyzer.graphs import components, fundamental_circuits
from picmesh_services.structure_analyzer.junctions import Indices
from picmesh_services.structure_analyzer.lines import Floats, Lines, cross

_MAX_EDGES = 8
_MAX_CAVITIES = 1
_LEAST_COMPACTNESS = 0.25
"""Area over that of a circle of the same perimeter. A rectangle of 10:1 has 0.26."""


def polygons(lines: Lines, coterminating: Indices) -> list[Floats]:
    """Each of shape (corners, 2). The graph's vertices are where lines end, and its edges lines."""
    meetings = components(coterminating.tolist())
    vertex = {end: number for number, ends in enumerate(meetings) for end in ends}
    joined = (end for end in vertex if end % 2 == 0 and end + 1 in vertex)
    # The two sides of a thick stroke are one edge.
    edges = sorted({tuple(sorted((vertex[end], vertex[end + 1]))) for end in joined})
    points = lines.ends.reshape(-1, 2)
    outlines = (
        np.array([points[meetings[number]].mean(axis=0) for number in circuit])
        for circuit in fundamental_circuits(edges)
        if 3 <= len(circuit) <= _MAX_EDGES
    )
    return [outline for outline in outlines if is_polygon(outline)]


def is_polygon(outline: Floats) -> bool:
    """Whether a closed figure is compact, has few cavities and does not cross itself."""
    area = cv2.contourArea(outline, oriented=True)
    if 4 * math.pi * abs(area) < _LEAST_COMPACTNESS * cv2.arcLength(outline, closed=True) ** 2:
        return False
    following = np.roll(outline, -1, axis=0)
    edges = following - outline
    reflex = cross(edges, np.roll(edges, -1, axis=0)) * area < 0
    cavities = (reflex & ~np.roll(reflex, 1)).sum()
    # Two edges cross if each has the other's ends on opposite sides.
    before, after = (
        cross(edges[:, None], ends - outline[:, None]) for ends in (outline, following)
    )
    straddles = before * after < 0
    return bool(cavities <= _MAX_CAVITIES and not (straddles & straddles.T).any())
