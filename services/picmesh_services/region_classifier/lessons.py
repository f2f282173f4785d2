"""From a user's masks and boxes to a class for each region."""

import io
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picmesh.errors import BadInput
from picmesh.regions import Floats, Labels
from picmesh.v1.service_pb2 import Box, Label

UNLABELLED = -1
MIXED = -2

_COVERED = 0.5
_BOXED = 0.7  # a box also takes in some of what lies around its object
_CLEAR = 0.05


def placed(labels: Sequence[Label]) -> list[Label]:
    """Those that say where. A label for the whole picture teaches nothing about its regions."""
    return [label for label in labels if label.names and (label.mask or label.HasField("box"))]


def classes_of_regions(
    regions: Labels, labels: Sequence[Label], index: Mapping[str, int]
) -> Labels:
    """For each region, `index` of the label that covers most of it, or UNLABELLED or MIXED.

    Where labels overlap, the smaller one is in front. Of a label's names, the first counts.
    """
    spots = [(_spot(label, regions.shape), label) for label in placed(labels)]
    painted = np.full(regions.shape, UNLABELLED)
    needed = np.full(max(index.values()) + 1, _COVERED)
    for spot, label in sorted(spots, key=lambda pair: -pair[0].sum()):
        number = painted[spot] = index[label.names[0]]
        needed[number] = _COVERED if label.mask else _BOXED
    shares = np.zeros((regions.max() + 1, len(needed)))
    for number in np.unique(painted[painted >= 0]):
        shares[:, number] = share_inside(regions, painted == number)
    best = shares.argmax(axis=1)
    rest = np.where(shares.sum(axis=1) < _CLEAR, UNLABELLED, MIXED)
    return np.where(shares.max(axis=1) >= needed[best], best, rest)


def share_inside(regions: Labels, spot: NDArray[np.bool_]) -> Floats:
    """How much of each region lies in `spot`."""
    return np.bincount(regions.ravel(), spot.ravel()) / np.bincount(regions.ravel())


def box_mask(box: Box, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """At least one pixel, however small the box."""
    spans = []
    for start, length, side in zip((box.y, box.x), (box.height, box.width), shape, strict=True):
        first = min(round(start * side), side - 1)
        spans.append(slice(first, max(round((start + length) * side), first + 1)))
    mask = np.zeros(shape, np.bool_)
    mask[tuple(spans)] = True
    return mask


def _spot(label: Label, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    if not label.mask:
        return box_mask(label.box, shape)
    try:
        mask = Image.open(io.BytesIO(label.mask), formats=["PNG"]).convert("L")
    except (OSError, Image.DecompressionBombError) as error:
        raise BadInput(f"The mask for {label.names[0]} is not a readable PNG: {error}") from error
    return np.asarray(mask.resize((shape[1], shape[0]), Image.Resampling.NEAREST)) > 0


def balanced_sample(classes: Labels, most: int) -> Labels:
    """The indices of at most `most` rows. The commonest classes are thinned first."""
    shuffled = np.random.default_rng(0).permutation(len(classes))
    turns = np.empty(len(classes), np.intp)
    for number in np.unique(classes):
        own = shuffled[classes[shuffled] == number]
        turns[own] = np.arange(len(own))
    return np.sort(np.argsort(turns, kind="stable")[:most])
