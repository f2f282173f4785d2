"""WebSeer's face finder: a screen by skin colour, then a search for upright, frontal faces.

Swain, Frankel and Athitsos, section 5.2. scikit-image's cascade of local binary patterns stands in
for the neural networks of Rowley, Baluja and Kanade.
"""

from collections.abc import Iterator
from importlib.resources import files

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.color import rgb2gray
from skimage.feature import Cascade

from picmesh_services.face_finder.faces import Face, distinct
from picmesh_services.face_finder.pixels import Pixels, resized

Mask = NDArray[np.bool_]

_SIDE = 400
_WINDOW = 24  # the cascade's own size, and so the smallest face
_LEAST_SKIN = 0.3  # of a face's box
_LEAST_COLOUR = 0.02


def skin_mask(rgb: Pixels) -> Mask:
    """Which pixels of a (height, width, 3) picture could be skin. Without colour, any could.

    Complexions differ far more in brightness than in chromaticity: red and green as shares of the
    sum of the three bands.
    """
    total = rgb.sum(axis=2, dtype=np.float32) + 3
    red, green = ((rgb[..., band] + np.float32(1)) / total for band in (0, 1))
    lit = total > 90  # the chromaticity of a shadow is noise
    # A sepia print has a tint, but the same one everywhere.
    if not lit.any() or red[lit].std() + green[lit].std() < _LEAST_COLOUR:
        return np.ones(lit.shape, bool)
    skin: Mask = lit & (red > 0.35) & (red < 0.62) & (green > 0.24) & (green < 0.37) & (red > green)
    return skin


def places_to_search(skin: Mask) -> Iterator[tuple[slice, slice]]:
    """Rows and columns around each patch of skin that is large enough to be a face."""
    smoothed = cv2.medianBlur(skin.astype(np.uint8), 7)
    _, _, patches, _ = cv2.connectedComponentsWithStats(smoothed, connectivity=4)
    for x, y, width, height, _ in patches[1:].tolist():  # the first is the background
        smaller = min(width, height)
        if smaller >= _WINDOW / 2:
            margin = max(_WINDOW // 2, smaller // 3)
            yield (
                slice(max(0, y - margin), y + height + margin),
                slice(max(0, x - margin), x + width + margin),
            )


class ClassicDetector:
    def __init__(self) -> None:
        trained = files("skimage") / "data" / "lbpcascade_frontalface_opencv.xml"
        self._cascade = Cascade(str(trained))

    def __call__(self, pixels: Pixels) -> list[Face]:
        scale = min(1, _SIDE / max(pixels.shape[:2]))
        small = resized(pixels, scale)
        # The cascade's window takes in more than the face, which may fill the frame.
        margin = min(small.shape[:2]) // 6
        skin, grey = np.pad(skin_mask(small), margin), np.pad(rgb2gray(small), margin, "edge")
        found = (
            face.moved(1, columns.start - margin, rows.start - margin)
            for rows, columns in places_to_search(skin)
            for face in self._search(grey[rows, columns], skin[rows, columns])
        )
        return [face.moved(1 / scale) for face in distinct(found)]

    def _search(self, grey: NDArray[np.float64], skin: Mask) -> Iterator[Face]:
        if min(grey.shape) <= _WINDOW:
            return
        for window in self._cascade.detect_multi_scale(
            grey, scale_factor=1.15, step_ratio=1, min_size=(_WINDOW,) * 2, max_size=grey.shape
        ):
            x, y, width, height = (window[key] for key in ("c", "r", "width", "height"))
            share = float(skin[y : y + height, x : x + width].mean())
            if share >= _LEAST_SKIN:
                yield Face(x, y, width, height, share)
