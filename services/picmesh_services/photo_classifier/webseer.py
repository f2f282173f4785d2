"""The paper's method: tables and trees of its own for each way of storing pixels."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picmesh import models
from picmesh_services.photo_classifier.measures import Census, Floats, scores
from picmesh_services.photo_classifier.trees import Trees, grow

LEAST_EXAMPLES = 5
"""Of photographs and of drawings, to make a format's tables and trees."""


def family(file_type: str) -> str:
    """The format that it is most like: one with a palette, a lossless one or a lossy one."""
    return {"gif": "gif", "png": "png", "tiff": "png", "bmp": "png"}.get(file_type, "jpeg")


@dataclass(frozen=True)
class Judge:
    """For one family of formats."""

    tables: Floats
    trees: Trees

    def __call__(self, census: Census) -> float:
        """The belief, from 0 to 1, that the picture is a photograph."""
        return self.trees(scores(census, self.tables))


def train(censuses: Sequence[Census], is_photo: Sequence[bool]) -> Judge:
    sides = np.array(is_photo, np.intp)
    sums = np.zeros((2, len(censuses[0].profile())))
    for census, side in zip(censuses, sides, strict=True):
        sums[side] += census.profile()
    counts = np.bincount(sides)[:, None]

    def held_out(census: Census, side: int) -> Floats:
        # A picture that is in a table scores better there than a new one will, and would teach
        # the trees too much trust in it.
        own = np.eye(2)[side, :, None]
        return scores(census, ((sums - own * census.profile()) / (counts - own)).clip(0))

    rows = np.array([held_out(*example) for example in zip(censuses, sides, strict=True)])
    return Judge((sums / counts).astype(np.float32), grow(rows, sides > 0))


def dump(judges: Mapping[str, Judge]) -> bytes:
    arrays = {
        f"{name}.{part}": array
        for name, judge in judges.items()
        for part, array in {"tables": judge.tables, **asdict(judge.trees)}.items()
    }
    return models.dump(arrays, method="paper")


def load(model: bytes) -> dict[str, Judge]:
    parts: dict[str, dict[str, NDArray[Any]]] = {}
    for key, array in models.load(model, method="paper")[0].items():
        name, part = key.split(".")
        parts.setdefault(name, {})[part] = array
    return {name: Judge(arrays.pop("tables"), Trees(**arrays)) for name, arrays in parts.items()}
