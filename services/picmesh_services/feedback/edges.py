"""The MPEG-7 edge histogram descriptor (Manjunath, Ohm, Vasudevan and Yamada, 2001)."""

import numpy as np
from numpy.typing import NDArray

GRID = 4
EDGE_TYPES = ("vertical", "horizontal", "45 degrees", "135 degrees", "non-directional")
BINS = GRID * GRID * len(EDGE_TYPES)

BLOCKS = 1100  # in a picture of any size, so that the descriptor does not depend on scale
THRESHOLD = 11  # grey levels; a block whose strongest response is lower holds no edge

# Weights of a block's quarters: top left, top right, bottom left, bottom right.
_FILTERS = np.array(
    [
        [1, -1, 1, -1],
        [1, 1, -1, -1],
        [2**0.5, 0, 0, -(2**0.5)],
        [0, 2**0.5, -(2**0.5), 0],
        [2, -2, -2, 2],
    ]
)


def edge_histogram(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The share of blocks with each type of edge, in each of 4 x 4 parts of the picture.

    `grey` has shape (height, width). The result has shape (BINS,): parts row by row, and
    EDGE_TYPES within each. A part too small to hold a block is all zeros.
    """
    quarter = max(1, int((grey.size / BLOCKS) ** 0.5) // 2)
    parts = (part for band in np.array_split(grey, GRID) for part in np.array_split(band, GRID, 1))
    return np.concatenate([_edge_shares(part, quarter) for part in parts], dtype=np.float32)


def _edge_shares(part: NDArray[np.uint8], quarter: int) -> NDArray[np.float64]:
    rows, columns = (side // (2 * quarter) for side in part.shape)
    whole = part[: rows * 2 * quarter, : columns * 2 * quarter]
    means = whole.reshape(rows, 2, quarter, columns, 2, quarter).mean(axis=(2, 5))
    strengths = np.abs(means.transpose(0, 2, 1, 3).reshape(-1, 4) @ _FILTERS.T)
    types = strengths.argmax(axis=1)[strengths.max(axis=1) >= THRESHOLD]
    return np.bincount(types, minlength=len(EDGE_TYPES)) / max(rows * columns, 1)
