"""WebSeer's eight tests (section 5.1.1). In each, photographs and drawings score differently."""

import zlib
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from picmesh import models
from picmesh.pixel_sample import Tiles

Floats = NDArray[np.float32]
Counts = NDArray[np.uint16]

BAND_THRESHOLDS = (50, 100, 150)
NEIGHBOUR_THRESHOLDS = (10, 30, 100, 250)
COMMONEST = (1, 3, 9)
TESTS = (
    *(f"band_difference_{threshold}" for threshold in BAND_THRESHOLDS),
    *(f"farthest_neighbour_{threshold}" for threshold in NEIGHBOUR_THRESHOLDS),
    "colours",
    *(f"commonest_colours_{count}" for count in COMMONEST),
    "narrowness",
    "colour_table",
    "neighbour_table",
    "band_table",
)
"""The order of `scores`. A test with a parameter is taken at several values of it."""

_TABLE_STARTS = (0, 16**3, 16**3 + 766)


@dataclass(frozen=True)
class Census:
    """All that the tests ask of a picture. It is small enough to keep, and to learn from later."""

    bands: Counts
    """Pixels by their largest band less their smallest, shape (256,)."""
    neighbours: Counts
    """Inner pixels by the distance to the least like of their four neighbours, shape (766,)."""
    cells: Counts
    """Pixels by the cell of the 16 x 16 x 16 colour cube, flattened."""
    colours: Counts
    """Pixels of each of the commonest colours, then the number of colours."""
    size: NDArray[np.int64]
    """The original's width and height."""

    def pack(self) -> bytes:
        return zlib.compress(models.dump(asdict(self)))

    @classmethod
    def unpack(cls, packed: bytes) -> "Census":
        return cls(**models.load(zlib.decompress(packed))[0])

    def band_difference(self) -> Floats:
        """For each threshold, the share of pixels whose bands differ by at least that."""
        return _share_from(self.bands)

    def farthest_neighbour(self) -> Floats:
        """For each threshold, the share that far from a neighbour, of pixels unlike one."""
        return _share_from(np.r_[0, self.neighbours[1:]])

    def profile(self) -> Floats:
        """What it adds to the colour, neighbour and band-difference tables, end to end."""
        parts = self.cells / self.cells.sum(), self.farthest_neighbour(), self.band_difference()
        return np.concatenate(parts, dtype=np.float32)


def take_census(tiles: Tiles, width: int, height: int) -> Census:
    """Of at most 65,535 pixels."""
    # Bands first: numpy is slow along a last axis of three.
    bands = np.ascontiguousarray(np.moveaxis(tiles, -1, 0), np.int32)
    red, green, blue = bands
    down, across = (np.abs(np.diff(bands, axis=axis)).sum(axis=0) for axis in (-2, -1))
    farthest = np.maximum(
        np.maximum(down[..., 1:, 1:-1], down[..., :-1, 1:-1]),
        np.maximum(across[..., 1:-1, 1:], across[..., 1:-1, :-1]),
    )
    _, uses = np.unique(red << 16 | green << 8 | blue, return_counts=True)
    commonest = np.sort(uses)[::-1][: max(COMMONEST)]
    return Census(
        bands=_histogram(np.ptp(bands, axis=0), 256),
        neighbours=_histogram(farthest, 766),
        cells=_histogram(red >> 4 << 8 | green >> 4 << 4 | blue >> 4, 16**3),
        colours=np.r_[commonest, len(uses)].astype(np.uint16),
        size=np.array([width, height]),
    )


def scores(census: Census, tables: Floats) -> Floats:
    """One for each of `TESTS`. `tables` is the mean profile of drawings, then of photographs."""
    *commonest, colours = census.colours.tolist()
    width, height = census.size
    drawing, photograph = np.add.reduceat(tables * census.profile(), _TABLE_STARTS, axis=1)
    both = drawing + photograph
    return np.array(
        [
            *census.band_difference()[list(BAND_THRESHOLDS)],
            *census.farthest_neighbour()[list(NEIGHBOUR_THRESHOLDS)],
            colours,
            *(sum(commonest[:count]) / census.bands.sum() for count in COMMONEST),
            height / width,
            *np.divide(photograph, both, out=np.full_like(both, 0.5), where=both > 0),
        ],
        np.float32,
    )


def _histogram(values: NDArray[np.int32], bins: int) -> Counts:
    return np.bincount(values.ravel(), minlength=bins).astype(np.uint16)


def _share_from(counts: Counts) -> Floats:
    at_least = counts[::-1].cumsum()[::-1]
    return np.asarray(at_least / max(1, at_least[0]), np.float32)
