"""What a picture's header says: its colour depth, and whether it is only there to take up room."""

import warnings
from dataclasses import dataclass
from io import BytesIO

from PIL import Image

THINNEST = 5
"""Pixels. Anything thinner is a rule, a spacer or a tracking pixel."""

_BITS = {"1": 1, "I;16": 16, "I;16B": 16, "I": 32, "F": 32}
_WEB_FORMATS = ["JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF"]
# A blank picture compresses to next to nothing, so no larger one is decoded to look.
_BLANK_BYTES, _BLANK_PIXELS = 4096, 10**6


@dataclass(frozen=True)
class Header:
    depth: int = 0
    """Bits a pixel, or 0 if unknown."""
    is_spacer: bool = False


def inspect(content: bytes) -> Header:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(BytesIO(content), formats=_WEB_FORMATS) as image,
        ):
            depth = _BITS.get(image.mode, 8 * len(image.getbands()))
            small = len(content) < _BLANK_BYTES and image.width * image.height <= _BLANK_PIXELS
            return Header(depth, min(image.size) < THINNEST or (small and _is_invisible(image)))
    except Exception:  # noqa: BLE001 (whatever is wrong with it, the decoder will say)
        return Header()


def _is_invisible(image: Image.Image) -> bool:
    return image.has_transparency_data and image.convert("RGBA").getchannel("A").getbbox() is None
