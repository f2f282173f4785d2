"""A preview as an array, at the size that a detector wants."""

from collections.abc import Callable
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from picmesh.errors import BadInput
from picmesh_services.face_finder.faces import Face

Pixels = NDArray[np.uint8]
"""RGB, of shape (height, width, 3)."""


def find_boxes(detector: Callable[[Pixels], list[Face]], preview: bytes) -> list[list[float]]:
    """The faces in a JPEG, as `[x, y, width, height]` fractions."""
    # Not `open_preview`: OpenCV decodes straight into an array, where Pillow would copy twice.
    pixels = cv2.imdecode(np.frombuffer(preview, np.uint8), cv2.IMREAD_COLOR_RGB)
    if pixels is None:
        raise BadInput("The preview is not a readable JPEG.")
    height, width, _ = pixels.shape
    return [face.fractions((width, height)) for face in detector(cast(Pixels, pixels))]


def resized(pixels: Pixels, scale: float) -> Pixels:
    height, width = (max(1, round(side * scale)) for side in pixels.shape[:2])
    # Halving first keeps the last step from skipping pixels, at a fraction of INTER_AREA's cost.
    while pixels.shape[0] >= 2 * height and pixels.shape[1] >= 2 * width:
        pixels = cast(Pixels, cv2.resize(pixels, None, fx=0.5, fy=0.5))
    return cast(Pixels, cv2.resize(pixels, (width, height)))
