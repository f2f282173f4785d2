"""Everyday names for the colours of pixels, and whether a picture is in colour at all."""

import cv2
import numpy as np

from picmesh.regions import COLORS, Labels
from picmesh_services.segmenter import grid
from picmesh_services.segmenter.reduction import Pixels

_BITS = 5  # of each channel, in the table of names
_TONE_BANDS = 16
# Distances in the a-b plane of CIELAB, where about 2 can just be seen.
_STRAY = 4.0
_NEUTRAL = 6.0
_SEPIA = 30.0


def _name_table() -> Labels:
    """An index into COLORS for each cell of the RGB cube. The first rule that fits decides."""
    cube = (np.indices((2**_BITS,) * 3, np.float32).reshape(3, 1, -1).T + 0.5) / 2**_BITS
    hue, saturation, value = cv2.cvtColor(cube, cv2.COLOR_RGB2HSV).reshape(-1, 3).T
    neutral = (saturation < 0.16) | (saturation * value < 0.09)
    reddish = (hue < 14) | (hue >= 338)
    rules = [
        ("black", (value < 0.14) | (neutral & (value < 0.24))),
        ("white", neutral & (value > 0.8)),
        ("gray", neutral),
        ("red", reddish & (saturation > 0.58) & (value > 0.3)),
        ("pink", (reddish | (hue >= 310)) & (value > 0.68)),
        ("orange", (hue < 42) & (saturation > 0.58) & (value > 0.72)),
        ("yellow", (hue >= 42) & (hue < 66) & (saturation > 0.4) & (value > 0.62)),
        ("white", (hue < 66) & (saturation < 0.28) & (value > 0.88)),
        ("brown", reddish | (hue < 54)),
        ("green", hue < 172),
        ("blue", hue < 256),
    ]
    names = [COLORS.index(name) for name, _ in rules]
    return np.select([fits for _, fits in rules], names, COLORS.index("purple"))


_NAMES = _name_table().reshape((2**_BITS,) * 3)


def color_names(pixels: Pixels) -> Labels:
    """An index into COLORS for each pixel."""
    red, green, blue = (pixels >> (8 - _BITS)).transpose(2, 0, 1)
    return np.asarray(_NAMES[red, green, blue])


def tone(pixels: Pixels) -> str:
    """Either "gray" or "sepia", or "" for a picture in colour.

    Old prints and their scans are seldom neutral. What marks them is that lightness alone decides
    the tint.
    """
    lab = cv2.cvtColor(pixels[::2, ::2], cv2.COLOR_RGB2Lab).reshape(-1, 3)
    bands = lab[:, 0].astype(np.intp) * _TONE_BANDS // 256
    tints = lab[:, 1:] - 128.0
    usual = grid.totals(bands, tints.T, _TONE_BANDS)[bands] / np.bincount(bands)[bands, None]
    if (np.hypot(*(tints - usual).T) > _STRAY).mean() > 0.005:
        return ""
    strongest = np.quantile(np.hypot(*usual.T), 0.99)
    if strongest < _NEUTRAL:
        return "gray"
    redness, yellowness = tints.mean(axis=0)
    return "sepia" if strongest < _SEPIA and -yellowness / 3 < redness < yellowness else ""
