"""The default segmentation: small watershed basins, merged by Ward's criterion in CIELAB."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from picmesh.regions import Labels
from picmesh_services.segmenter import grid
from picmesh_services.segmenter.merging import Seam, merge_best_first
from picmesh_services.segmenter.reduction import Pixels

# Chosen on training pictures, for regions that each cover one thing.
_SPACING = 7  # pixels between seeds
_LIGHTNESS = 0.5  # against hue: shadows and highlights change it within one thing
_TEXTURE = 6.0
_SEAM = 1.0
_SIZE_POWER = 0.7
_REGIONS = 20
_SAME = 60.0  # a rank under which neighbours are merged however few regions are left

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


@dataclass(slots=True)
class _Patch:
    area: float
    look: tuple[float, ...]
    """The means of weighted L, a and b, and of roughness."""

    def rank(self, other: "_Patch", seam: Seam) -> float:
        length, strength = seam
        size = self.area * other.area / (self.area + other.area)
        unlike = math.dist(self.look, other.look) + _SEAM * strength / length
        return math.pow(size, _SIZE_POWER) * unlike

    def joined(self, other: "_Patch") -> "_Patch":
        area = self.area + other.area
        share = other.area / area
        pairs = zip(self.look, other.look, strict=True)
        return _Patch(area, tuple([own + (theirs - own) * share for own, theirs in pairs]))


def segment(pixels: Pixels) -> Labels:
    lab = cv2.cvtColor(pixels, cv2.COLOR_RGB2Lab).astype(np.float32)
    lab[..., 0] *= _LIGHTNESS * 100 / 255
    roughness = _TEXTURE * np.abs(lab[..., 0] - cv2.medianBlur(lab[..., 0], 3))
    labels = basins(pixels)
    areas = np.bincount(labels.ravel())
    looks = grid.totals(labels, [*cv2.split(lab), roughness], len(areas)) / areas[:, None]
    patches = list(map(_Patch, areas.tolist(), map(tuple, looks.tolist())))
    return merge_best_first(
        labels, patches, grid.steps(lab), lambda rank, left: left <= _REGIONS and rank > _SAME
    )


def basins(pixels: Pixels) -> Labels:
    """Flood the picture from the flattest pixel in each square of a grid."""
    gradients = cv2.split(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, _CROSS))
    slope = np.array(gradients, np.int32).sum(axis=0)
    down, across = (side // _SPACING for side in slope.shape)
    squares = slope[: down * _SPACING, : across * _SPACING].reshape(down, _SPACING, across, -1)
    flattest = squares.transpose(0, 2, 1, 3).reshape(down, across, -1).argmin(axis=2)
    rows, columns = np.indices((down, across)) * _SPACING + np.divmod(flattest, _SPACING)
    # OpenCV spends the outermost pixels on a frame, and leaves ridges between the basins.
    seeds = np.zeros((slope.shape[0] + 2, slope.shape[1] + 2), np.int32)
    seeds[rows + 1, columns + 1] = np.arange(1, down * across + 1).reshape(down, across)
    framed = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    flooded = np.asarray(cv2.watershed(framed, seeds), np.intp).clip(0)
    return _close_ridges(flooded, np.asarray(framed, np.int32))[1:-1, 1:-1] - 1


def _close_ridges(labels: Labels, colors: Labels) -> Labels:
    """Give each 0 inside the frame the label of the neighbour that is nearest in colour."""
    flat, colors = labels.ravel(), colors.reshape(-1, 3)
    width = labels.shape[1]
    while (ridges := np.flatnonzero(np.pad(labels[1:-1, 1:-1] == 0, 1))).size:
        around = ridges[:, None] + [-1, 1, -width, width]
        unlike = np.abs(colors.take(around, axis=0) - colors[ridges, None]) @ [1, 1, 1]
        nearest = np.where(flat[around] > 0, unlike, np.inf).argmin(axis=1)
        flat[ridges] = flat[around[np.arange(len(ridges)), nearest]]
    return labels
