"""The segmentation of Rowe and Frew (1997), section 2."""

import math
from dataclasses import dataclass
from operator import add

import cv2
import numpy as np
from numpy.typing import NDArray

from picmesh.regions import Floats, Labels
from picmesh_services.segmenter import grid
from picmesh_services.segmenter.merging import MOST_REGIONS, Seam, merge_best_first
from picmesh_services.segmenter.reduction import Pixels

_DENSITY_WEIGHT = 20
# The paper does not give the rest. They were chosen on training pictures.
_GRADIENT = 4.0  # a distance in RGB
_RANK = 30.0
_COLOR_WEIGHT = 2.5
_TEXTURE_WEIGHT = 1.0
_RETRY_FACTOR = 1.4
_TRIES = 4
_NOISE = 16.0  # a variance that every region is granted, since a flat one would refuse all others


@dataclass(slots=True)
class _Clump:
    area: float
    sums: list[float]
    """Of red, green, blue and the variation between adjacent cells, then of their squares."""
    box: list[int]

    def rank(self, other: "_Clump", seam: Seam) -> float:
        """Deviation in colour, deviation in texture, and the loss of density in the box."""
        area = self.area + other.area
        deviations = []
        for channel in range(4):
            own, theirs = self.sums[channel], other.sums[channel]
            squares = self.sums[channel + 4] + other.sums[channel + 4]
            variance = (squares - own * own / self.area - theirs * theirs / other.area) / area
            deviations.append(
                abs(own / self.area - theirs / other.area) / math.sqrt(variance + _NOISE)
            )
        larger = self if self.area >= other.area else other
        loss = _density(larger.area, larger.box) - _density(area, _union(self.box, other.box))
        return (
            _COLOR_WEIGHT * sum(deviations[:3])
            + _TEXTURE_WEIGHT * deviations[3]
            + _DENSITY_WEIGHT * math.sqrt(larger.area) * max(loss, 0)
        )

    def joined(self, other: "_Clump") -> "_Clump":
        sums = list(map(add, self.sums, other.sums))
        return _Clump(self.area + other.area, sums, _union(self.box, other.box))


def _union(one: list[int], other: list[int]) -> list[int]:
    return [*map(min, one[:2], other[:2]), *map(max, one[2:], other[2:])]


def _density(area: float, box: list[int]) -> float:
    return area / ((box[2] - box[0] + 1) * (box[3] - box[1] + 1))


def segment(pixels: Pixels) -> Labels:
    """Tries again with looser thresholds if over 30 regions are left, or tighter ones if all of
    them touch the border. The last try merges on until 30 are left."""
    image = average(pixels)
    looseness = 1.0
    for _ in range(_TRIES - 1):
        labels = attempt(image, looseness, most=pixels.size)
        count = labels.max() + 1
        if count > MOST_REGIONS:
            looseness *= _RETRY_FACTOR
        elif len(np.unique(grid.on_border(labels))) == count:
            looseness /= _RETRY_FACTOR**0.5  # a shorter step, so as not to swing between two values
        else:
            return labels
    return attempt(image, looseness, MOST_REGIONS)


def average(pixels: Pixels) -> Floats:
    """The mean of each square of four cells, which undoes dithering."""
    return np.asarray(cv2.blur(pixels.astype(np.float32), (2, 2)), np.float64)


def attempt(image: Floats, looseness: float, most: int) -> Labels:
    """Clump, merge single cells, then merge regions. Both thresholds scale with `looseness`."""
    steps = grid.steps(image)
    labels = merge_single_cells(clump(steps < _GRADIENT * looseness, image.shape[:2]), image)
    areas = np.bincount(labels.ravel())
    brightness = image.mean(axis=2)
    planes = [*image.transpose(2, 0, 1), np.hypot(*np.gradient(brightness))]
    sums = grid.totals(labels, planes + [plane**2 for plane in planes], len(areas))
    boxes = grid.boxes(labels, len(areas))
    clumps = list(map(_Clump, areas.tolist(), sums.tolist(), boxes.tolist()))
    return merge_best_first(
        labels, clumps, steps, lambda rank, left: rank > _RANK * looseness and left <= most
    )


def clump(linked: NDArray[np.bool_], shape: tuple[int, ...]) -> Labels:
    """Connected cells, given whether each `adjacent` pair is under the gradient threshold."""
    height, width = shape
    in_rows, in_columns = np.split(linked, [height * (width - 1)])
    # At twice the size, the links are pixels between the cells.
    lattice = np.zeros((2 * height - 1, 2 * width - 1), np.uint8)
    lattice[::2, ::2] = 1
    lattice[::2, 1::2] = in_rows.reshape(height, width - 1)
    lattice[1::2, ::2] = in_columns.reshape(height - 1, width)
    return np.asarray(cv2.connectedComponents(lattice, connectivity=4)[1][::2, ::2], np.intp) - 1


def merge_single_cells(labels: Labels, image: Floats) -> Labels:
    """Give each lone cell to the neighbouring region from whose mean colour it deviates least,
    in that region's standard deviations.

    The better half of the waiting merges is made at once, and then the statistics are renewed.
    """
    flat, colors = labels.flatten(), image.reshape(-1, 3)
    count = flat.max() + 1
    alone = np.bincount(flat)[flat] == 1
    if alone.all():
        return labels
    ends = grid.adjacent(np.arange(flat.size).reshape(labels.shape))
    cells, beside = np.concatenate(ends), np.concatenate(ends[::-1])
    moments = [*colors.T, *(colors**2).T]
    while alone.any():
        waiting = alone[cells]
        cells, beside = cells[waiting], beside[waiting]
        ready = ~alone[beside]
        cell, region = cells[ready], flat[beside[ready]]
        means = grid.totals(flat, moments, count)[region] / np.bincount(flat)[region, None]
        spread = np.sqrt(means[:, 3:] - means[:, :3] ** 2 + _NOISE)
        order = np.argsort(
            (np.abs(colors[cell] - means[:, :3]) / spread).sum(axis=1), kind="stable"
        )
        better = order[: len(order) // 2 + 1]
        merged, best = np.unique(cell[better], return_index=True)
        flat[merged], alone[merged] = region[better[best]], False
    return grid.largest_first(flat.reshape(labels.shape))
