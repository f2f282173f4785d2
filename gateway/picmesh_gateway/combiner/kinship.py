"""Whether a picture is another one retouched, turned or cropped. Pure.

Both were found in one place, one after the other, so the answer is usually yes. This is therefore
far more lenient than the search for near copies.
"""

from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from picmesh.fingerprints import SIDE

MIN_CORRELATION = 0.6
SAME_FRAME_CORRELATION = 0.9
_CELLS = 12  # along each side of the grid on which two windows are compared
_STEP = 0.05  # between the edges of two windows

Grey = NDArray[np.float32]


class Kinship(Enum):
    SAME_FRAME = auto()
    REFRAMED = auto()  # turned, mirrored or cropped
    UNRELATED = auto()


def _steps(start: float, length: float) -> Grey:
    """What cuts one span of a side into cells, and subtracts each from the next.

    Shape (_CELLS - 1, SIDE). Applied along both axes, it leaves detail that is blind to what most
    pictures share, such as a bright top.
    """
    edges = SIDE * (start + length * np.arange(_CELLS + 1) / _CELLS)
    covered = np.clip(edges[:, None] - np.arange(SIDE), 0, 1)
    return np.asarray(np.diff(covered, 2, axis=0), np.float32)


# From the whole side, which comes first, down to 60% of it.
_SPANS = np.array(
    [_steps(start * _STEP, 1 - cut * _STEP) for cut in range(9) for start in range(cut + 1)]
)


def kinship(first: bytes, second: bytes) -> Kinship:
    """Compare two fingerprints, as `picmesh.fingerprints` makes them."""
    one, other = (
        np.frombuffer(each, np.uint8).reshape(SIDE, SIDE).astype(np.float32)
        for each in (first, second)
    )
    within, around = _correlations(one, other), _correlations(other, one)
    best = max(within.max(), around.max())
    if within[0, 0] >= max(best, SAME_FRAME_CORRELATION) - 1e-4:
        return Kinship.SAME_FRAME
    return Kinship.REFRAMED if best >= MIN_CORRELATION else Kinship.UNRELATED


def _correlations(whole: Grey, part: Grey) -> Grey:
    """Of each window of `whole` with `part` in each of its eight orientations."""
    windows = (_SPANS @ whole)[:, None] @ _SPANS.transpose(0, 2, 1)
    turned = np.array([np.rot90(side, turns) for side in (part, part.T) for turns in range(4)])
    return _unit_vectors(windows) @ _unit_vectors(_SPANS[0] @ turned @ _SPANS[0].T).T


def _unit_vectors(grids: Grey) -> Grey:
    vectors = grids.reshape(-1, (_CELLS - 1) ** 2)
    unit: Grey = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3)
    return unit
