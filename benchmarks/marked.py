"""The marked areas of `regions` and `objects`, in one form."""

import io
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import read_rows
from picmesh.regions import Floats, Labels, cell_overlaps
from picmesh.v1.regions_pb2 import Finding
from picmesh.v1.service_pb2 import Box, Label

# The everyday vocabulary's word for each of COCO's that it does not take as a synonym.
_RENAMED = {"backpack": "bag", "handbag": "bag", "sports ball": "ball"}


@dataclass(frozen=True)
class Marked:
    """One picture."""

    file: str
    is_test: bool
    names: list[str]
    painted: Labels
    """For each pixel, 0 if it is not marked, or 1 more than its index in `names`."""
    labels: list[Label]
    """As `teach` is given them."""
    extents: list[Finding]
    """All of each class, with its area and its centre."""

    def pixels(self, regions: Labels) -> Floats:
        """How many pixels of each region have each value in `painted`."""
        counts = (len(self.names) + 1, regions.max() + 1)
        found = cell_overlaps(self.painted, regions, counts[1])
        return np.pad(found, [(0, counts[0] - len(found)), (0, 0)]).T.astype(np.float64)


def masks(root: Path) -> list[Marked]:
    classes = {int(row["value"]): row["class"] for row in read_rows(root / "classes.csv")}
    pictures = []
    for row in read_rows(root / "labels.csv"):
        levels = np.asarray(Image.open(root / row["mask"]))
        values = np.union1d(levels, [0])
        names, labels, extents = [classes[value] for value in values[1:]], [], []
        for name, value in zip(names, values[1:], strict=True):
            mask = levels == value
            Image.fromarray(mask).save(encoded := io.BytesIO(), "PNG")
            labels.append(Label(names=[name], mask=encoded.getvalue()))
            y, x = 2 * np.argwhere(mask).mean(axis=0) / mask.shape - 1
            extents.append(Finding(name=name, area=mask.mean(), x=x, y=y))
        painted = np.searchsorted(values, levels)
        pictures.append(
            Marked(row["file"], row["split"] == "test", names, painted, labels, extents)
        )
    return pictures


def boxes(root: Path) -> list[Marked]:
    """The set has no split, so `is_test` marks every second picture."""
    rows_of = defaultdict(list)
    for row in read_rows(root / "labels.csv"):
        rows_of[row["file"]].append(row)
    return [_boxed(root, file, rows_of[file], n % 2 == 1) for n, file in enumerate(sorted(rows_of))]


def _boxed(root: Path, file: str, rows: list[dict[str, str]], is_test: bool) -> Marked:
    with Image.open(root / file) as picture:
        size = np.array(picture.size)
    classes = np.array([_RENAMED.get(row["class"], row["class"]) for row in rows])
    names = sorted(set(classes.tolist()))
    spots = np.array([[int(row[key]) for key in ("x", "y", "width", "height")] for row in rows])
    areas = np.array([float(row["area"]) for row in rows]) / size.prod()
    painted, labels = np.zeros(size[::-1], np.intp), []
    for number in np.argsort(-spots[:, 2] * spots[:, 3]):  # the smaller box is in front
        x, y, width, height = spots[number]
        painted[y : y + height, x : x + width] = names.index(classes[number]) + 1
        x, y, width, height = spots[number] / np.tile(size, 2)
        labels.append(Label(names=[classes[number]], box=Box(x=x, y=y, width=width, height=height)))
    centres = (2 * spots[:, :2] + spots[:, 2:]) / size - 1
    extents = []
    for name in names:
        own = classes == name
        x, y = np.average(centres[own], axis=0, weights=areas[own] + 1e-9)
        extents.append(Finding(name=name, area=areas[own].sum(), x=x, y=y))
    return Marked(file, is_test, names, painted, labels, extents)
