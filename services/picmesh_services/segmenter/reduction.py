"""The small picture that regions are found in."""

import cv2
import numpy as np
from numpy.typing import NDArray

from picmesh.previews import open_preview

Pixels = NDArray[np.uint8]
"""sRGB, shape (height, width, 3)."""

AREA = 100 * 100
_SHORTEST_SIDE = 16


def reduce(preview: bytes) -> Pixels:
    """About `AREA` pixels in the preview's shape. Sizes in pixels then compare between pictures."""
    with open_preview(preview) as picture:
        shape = picture.width / picture.height
        width = round(np.clip((AREA * shape) ** 0.5, _SHORTEST_SIDE, AREA / _SHORTEST_SIDE))
        size = width, round(AREA / width)
        picture.draft("RGB", size)
        pixels = np.asarray(picture.convert("RGB"))
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
