"""A picture's fingerprint: a tiny grey thumbnail of what lies inside its borders."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 32
_FLAT = 4  # the deviation, in grey levels, that JPEG's ringing gives a border's line


def fingerprint(preview: bytes) -> bytes:
    """SIDE x SIDE grey levels, row by row."""
    with Image.open(io.BytesIO(preview)) as picture:
        picture.draft("L", (96, 96))
        grey = picture.convert("L")
    return grey.resize(
        (SIDE, SIDE), Image.Resampling.BOX, inside_borders(np.asarray(grey))
    ).tobytes()


def inside_borders(grey: NDArray[np.uint8]) -> tuple[int, int, int, int]:
    """The box (left, top, right, bottom) that remains when plain lines are peeled off the edges.

    A plain sky is peeled off as well. That does no harm, since it goes from every copy alike.
    """
    left, top, (bottom, right) = 0, 0, grey.shape
    for _ in range(3):  # a frame of one colour hides a mat of another
        inner = grey[top:bottom, left:right]
        rows, columns = (
            np.flatnonzero(inner.std(axis=axis, dtype=np.float32) > _FLAT) for axis in (1, 0)
        )
        if min(len(rows), len(columns)) < 8:
            break
        left, right = left + int(columns[0]), left + int(columns[-1]) + 1
        top, bottom = top + int(rows[0]), top + int(rows[-1]) + 1
    return left, top, right, bottom
