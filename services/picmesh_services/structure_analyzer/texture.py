"""The paper's lower-level analysis: how energy is shared among sixteen Gabor channels."""

import math
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from picmesh_services.structure_analyzer.lines import Floats

SIDE = 512
SCALES = ORIENTATIONS = 4
HIGHEST = 128 * math.sqrt(2)
"""The finest channels' centre frequency, in cycles a picture. Each further scale halves it."""

_BORDER = 8
"""The width, in pixels, of the band inside a region's boundary that is smoothed."""


def picture_energies(grey: NDArray[np.uint8]) -> Floats:
    """Shape (16,), by scale from fine to coarse, then by orientation. They sum to 1, or to 0."""
    power = np.abs(np.fft.rfft2(_squared(grey))) ** 2
    # By Parseval's theorem no channel need be transformed back. The inner columns of a real
    # transform stand for their mirror images too.
    power[:, 1:-1] *= 2
    return _shares(np.array([np.vdot(channel * channel, power) for channel in gabor_bank()]))


def region_energies(grey: NDArray[np.uint8], region: Floats) -> Floats:
    """The same within a convex region, shape (corners, 2) in fractions: equations 6 to 8."""
    mask = np.zeros((SIDE, SIDE), np.uint8)
    cv2.fillConvexPoly(mask, np.rint(region * (SIDE - 1)).astype(np.int32), 1)
    inside, picture = mask > 0, _squared(grey)
    # Outside is the region's mean, not black: the step would outweigh most textures.
    cut = np.where(inside, picture - picture[inside].mean(), 0)
    core = cv2.erode(mask, np.ones((2 * _BORDER + 1,) * 2, np.uint8)) > 0
    spectrum = np.fft.rfft2(np.where(core, cut, cv2.GaussianBlur(cut, (0, 0), _BORDER / 2) * mask))
    responses = (np.fft.irfft2(spectrum * channel)[inside] for channel in gabor_bank())
    return _shares(np.array([response @ response for response in responses]))


@cache
def gabor_bank() -> Floats:
    """Even-symmetric filters over the frequencies of `rfft2`: equations 3 to 5.

    The spreads make neighbours touch at half their peaks (Manjunath and Ma, 1996).
    """
    ratio, half_peak = 2, 2 * math.log(2)
    sigma_u = (ratio - 1) * HIGHEST / ((ratio + 1) * math.sqrt(half_peak))
    sigma_v = (
        math.tan(math.pi / (2 * ORIENTATIONS))
        * (HIGHEST - half_peak * sigma_u**2 / HIGHEST)
        / math.sqrt(half_peak - (half_peak * sigma_u / HIGHEST) ** 2)
    )
    u, v = np.meshgrid(np.fft.rfftfreq(SIDE, 1 / SIDE), np.fft.fftfreq(SIDE, 1 / SIDE))
    bank = np.empty((SCALES, ORIENTATIONS, *u.shape), np.float32)
    for scale, orientation in np.ndindex(SCALES, ORIENTATIONS):
        angle, gain = orientation * math.pi / ORIENTATIONS, ratio**scale
        along = gain * (u * math.cos(angle) + v * math.sin(angle))
        across = gain * (v * math.cos(angle) - u * math.sin(angle))
        lobes = sum(np.exp(-(((along + c) / sigma_u) ** 2) / 2) for c in (-HIGHEST, HIGHEST))
        bank[scale, orientation] = gain * lobes * np.exp(-((across / sigma_v) ** 2) / 2) / 2
    bank[..., 0, 0] = 0  # Brightness is no texture.
    bank[bank < 1e-6] = 0  # Arithmetic on subnormal numbers is very slow.
    return bank.reshape(-1, *u.shape)


def _squared(grey: NDArray[np.uint8]) -> Floats:
    """The paper's pictures are square. Whole numbers keep a blank one exactly blank."""
    return np.asarray(cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC), np.float32)


def _shares(energies: Floats) -> Floats:
    total = energies.sum()
    return np.asarray(energies / total if total > 1 else np.zeros_like(energies), np.float32)
