"""A picture's palette: the light and the film, which the encoder's vector says little about."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

STEPS = np.array([12, 4, 4])  # of hue, saturation and value
BINS = int(STEPS.prod())
SIDE = 32
# Under a power this low, a small patch of a colour counts nearly as much as a whole sky.
POWER = 0.3


def colour_histogram(picture: Image.Image) -> NDArray[np.uint8]:
    """Shape (BINS,), with 255 for a colour that fills the picture. An unloaded JPEG is fastest."""
    picture.draft("RGB", (SIDE, SIDE))
    pixels = np.asarray(picture.convert("RGB").resize((SIDE, SIDE)).convert("HSV")).reshape(-1, 3)
    bins = np.ravel_multi_index(tuple((pixels * STEPS // 256).T), tuple(STEPS))
    return np.rint(255 * (np.bincount(bins, minlength=BINS) / SIDE**2) ** POWER).astype(np.uint8)
