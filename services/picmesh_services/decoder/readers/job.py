"""What a reader is given, and what it gives back."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from PIL import Image

from picmesh_services.decoder import limits
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.geometry import Size, preview_size
from picmesh_services.decoder.preview import USUAL_SIDE, Preview

# A 12-megapixel JPEG is 500 pixels long at an eighth of its size, where it is cheapest to decode.
_LEAST_USUAL_SIDE = 500


@dataclass(frozen=True)
class Job:
    file: BinaryIO
    page: int
    side: int
    """The preview's long side."""
    turn: Path
    """See `limits.admitted`."""
    verbatim: bool = False
    """Whether to reduce by picking pixels, which makes no new colours, and not by blending them."""

    def target(self, size: Size) -> Size:
        """The size of the preview of a picture of `size`."""
        return preview_size(size, self.side)

    def least(self, size: Size) -> Size:
        """The smallest that will do, for a format that can skip detail in steps."""
        return preview_size(size, _LEAST_USUAL_SIDE if self.side == USUAL_SIDE else self.side)

    def reduced(self, image: Image.Image, original: Size) -> Image.Image:
        """`image` at the size of its original's preview, or as it is if it is no larger."""
        size = self.target(original)
        if image.width <= size[0] and image.height <= size[1]:
            return image
        if self.verbatim:
            return image.resize(size, Image.Resampling.NEAREST)
        return image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)

    def admit(self, size: Size, memory: float) -> AbstractContextManager[None]:
        """Decode inside this. `memory` is about how many bytes that takes."""
        return limits.admitted(size, memory, self.turn)

    def length(self) -> int:
        at, length = self.file.tell(), self.file.seek(0, os.SEEK_END)
        self.file.seek(at)
        return length


@dataclass(frozen=True, kw_only=True)
class Decoded:
    format: str
    """A key of `FORMATS`."""
    pixels: Image.Image | Preview
    """Of the preview's size and 8 bits deep, but not yet upright or sRGB. Or a finished preview."""
    size: Size
    """The original's, turned as `pixels` are."""
    orientation: int = 1
    """The EXIF orientation that `pixels` still need."""
    profile: bytes = b""
    bits: int | None = None
    """For each sample of the original, where the reader can tell."""
    depth: int | None = None
    """Likewise, the bits for each pixel: of all its samples, or of its index into a palette."""
    frames: int = 1
    pages: int = 1
    truncated: bool = False
    blocks: Blocks = field(default_factory=Blocks)
