"""From a preview to the features that are classified, and to the figures that are drawn."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from picmesh.previews import open_preview
from picmesh_services.structure_analyzer import texture
from picmesh_services.structure_analyzer.classifiers import Features
from picmesh_services.structure_analyzer.grouping import Grouping, group_picture
from picmesh_services.structure_analyzer.lines import Floats, working_size

MAX_DRAWN_LINES = 64
_LEAST_DRAWN_REGION = 0.25
"""Of the area of the largest."""


def analyse(preview: bytes, *, with_texture: bool) -> tuple[Grouping, Features]:
    grouping = group_picture(_grey(preview, reduced=True))
    in_picture = in_region = np.empty(0, np.float32)
    if with_texture:
        grey = _grey(preview, reduced=False)
        in_picture = texture.picture_energies(grey)
        in_region = np.zeros_like(in_picture)
        if grouping.regions:
            in_region = texture.region_energies(grey, grouping.fractions(grouping.regions[0]))
    return grouping, Features(grouping.feature(), in_picture, in_region)


def joined(vector: Floats, geometry: Floats) -> Floats:
    """The default method's features. Shares of lines vary about as much as a unit vector does."""
    return np.concatenate([vector, geometry])


def counts(grouping: Grouping) -> dict[str, int]:
    parts = "lines l_junctions u_junctions parallel_groups significant_groups polygons"
    return {part: len(getattr(grouping, part)) for part in parts.split()}


def drawn_lines(grouping: Grouping) -> Any:
    """The longest lines that are in a junction or a significant group, as [x1, y1, x2, y2]."""
    chosen = sorted(set[int]().union(*grouping.members()))[:MAX_DRAWN_LINES]
    return _rounded(grouping.fractions(grouping.lines.ends[chosen]).reshape(-1, 4))


def drawn_regions(grouping: Grouping) -> list[Any]:
    """The region of interest and any of like size, each a list of [x, y]."""
    areas = [cv2.contourArea(region) for region in grouping.regions]
    return [
        _rounded(grouping.fractions(region))
        for region, area in zip(grouping.regions, areas, strict=True)
        if area > _LEAST_DRAWN_REGION * areas[0]
    ]


def _rounded(fractions: Floats) -> Any:
    return fractions.astype(float).round(3).tolist()


def _grey(preview: bytes, *, reduced: bool) -> NDArray[np.uint8]:
    with open_preview(preview) as picture:
        picture.draft("L", working_size(*picture.size) if reduced else None)
        return np.asarray(picture.convert("L"))
