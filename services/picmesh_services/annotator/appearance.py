"""What the paper sees of a picture: SIFT visual words and coarse colours (4.1.2, 4.1.3)."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picmesh.previews import open_preview

VISUAL_WORDS = 500
COLOURS = 64
SIDE = 400  # pixels; finer detail would triple the cost
CODEBOOK = Path(__file__).parent / "data" / "visual_words.npy"


def reduced(jpeg: bytes) -> Image.Image:
    with open_preview(jpeg) as picture:
        picture.thumbnail((SIDE, SIDE))
        return picture.convert("RGB")


def sift_descriptors(picture: Image.Image) -> NDArray[np.float32]:
    """Shape (key points, 128). A blank picture has none."""
    import cv2  # only the paper's method needs it, and never for a query

    _, descriptors = cv2.SIFT.create().detectAndCompute(np.asarray(picture.convert("L")), None)
    return np.asarray([] if descriptors is None else descriptors, np.float32).reshape(-1, 128)


def word_histogram(
    descriptors: NDArray[np.float32], codebook: NDArray[np.float32]
) -> NDArray[np.intp]:
    """How many descriptors lie nearest to each row of `codebook`."""
    nearest = ((codebook**2).sum(axis=1) - 2 * descriptors @ codebook.T).argmin(axis=1)
    return np.bincount(nearest, minlength=len(codebook))


def colour_histogram(rgb: NDArray[np.uint8]) -> NDArray[np.intp]:
    """Pixels of each colour, with four tones a channel. Red is the highest digit."""
    return np.bincount(((rgb >> 6) @ [16, 4, 1]).ravel(), minlength=COLOURS)


def histograms(jpeg: bytes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A preview's visual words and its colours."""
    picture = reduced(jpeg)
    words = word_histogram(sift_descriptors(picture), _codebook())
    return words, colour_histogram(np.asarray(picture))


@cache
def _codebook() -> NDArray[np.float32]:
    return np.asarray(np.load(CODEBOOK), np.float32)
