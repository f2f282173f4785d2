"""Pictures that are only there to take up room, or to count visitors."""

import warnings
from io import BytesIO

from PIL import Image

THINNEST = 5
"""Pixels. Anything thinner is a rule, a spacer or a tracking pixel."""

_WEB_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF"]
# A blank picture compresses to next to nothing, so no larger one is decoded to look.
_BLANK_BYTES, _BLANK_PIXELS = 4096, 10**6


def is_spacer(content: bytes) -> bool:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(BytesIO(content), formats=_WEB_FORMATS) as image,
        ):
            small = len(content) < _BLANK_BYTES and image.width * image.height <= _BLANK_PIXELS
            return min(image.size) < THINNEST or (small and _is_invisible(image))
    except Exception:  # noqa: BLE001 (whatever is wrong with it, the decoder will say)
        return False


def _is_invisible(image: Image.Image) -> bool:
    return image.has_transparency_data and image.convert("RGBA").getchannel("A").getbbox() is None
