"""Sizes and orientations. A size is (width, height) in pixels."""

import math

from PIL import Image

Size = tuple[int, int]

_JPEG_MAX_SIDE = 65_500
_TRANSPOSITIONS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def preview_size(size: Size, side: int) -> Size:
    """`size` reduced to fit a square of `side`, and never enlarged.

    A strip of 800 x 36,000 would be left 14 pixels wide, with nothing to see. So beyond 4:1 the
    short side stays at a quarter of `side`, as far as the square's number of pixels allows.
    """
    short, long = sorted(size)
    strip = min(side / 4 / short, side / math.sqrt(short * long), _JPEG_MAX_SIDE / long)
    scale = min(1, max(side / long, strip))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def halvings(size: Size, least: Size, most: int) -> int:
    """How often, up to `most` times, `size` can be halved and still cover `least`."""
    ratio = min(size[0] // least[0], size[1] // least[1])
    return max(0, min(most, ratio.bit_length() - 1))


def upright(image: Image.Image, orientation: int) -> Image.Image:
    """Apply an EXIF orientation."""
    return image.transpose(_TRANSPOSITIONS[orientation]) if orientation != 1 else image


def upright_size(size: Size, orientation: int) -> Size:
    return (size[1], size[0]) if orientation >= 5 else size
