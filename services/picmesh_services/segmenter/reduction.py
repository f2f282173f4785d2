"""The small picture that regions are found in."""

from io import BytesIO

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picmesh.errors import BadInput

Pixels = NDArray[np.uint8]
"""sRGB, shape (height, width, 3)."""

AREA = 100 * 100
_SHORTEST_SIDE = 16


def reduce(preview: bytes) -> Pixels:
    """About `AREA` pixels in the preview's shape. Sizes in pixels then compare between pictures."""
    try:
        picture = Image.open(BytesIO(preview), formats=["JPEG"])
        shape = picture.width / picture.height
        width = round(np.clip((AREA * shape) ** 0.5, _SHORTEST_SIDE, AREA / _SHORTEST_SIDE))
        size = width, round(AREA / width)
        picture.draft("RGB", size)
        pixels = np.asarray(picture.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise BadInput(f"The preview is not a readable JPEG: {error}") from error
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), np.uint8)
