"""GIF, WebP, BMP and AVIF, and whatever else Pillow has to decode whole."""

import math
import struct
from contextlib import suppress

import numpy as np
from PIL import Image

from picmesh_services.decoder.colour import to_eight_bits, to_srgb
from picmesh_services.decoder.embedded import exif
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.embedded.strings import undeclared
from picmesh_services.decoder.readers.job import Decoded, Job

PILLOW_ERRORS = (OSError, EOFError, SyntaxError, ValueError, IndexError, RuntimeError, struct.error)
"""What Pillow's readers raise for a damaged file."""

# The codec's buffers and Pillow's copies of them, at their peak.
_BYTES_PER_PIXEL = {"gif": 10, "bmp": 5, "webp": 20, "avif": 12, "heic": 12, "png": 20, "tiff": 12}
_MAX_FRAMES_SEEN = 48
_MAX_FRAME_PIXELS_SEEN = 20_000_000
_FRAMES_COMPARED = 6


def read(job: Job, name: str) -> Decoded:
    image = Image.open(job.file, formats=[name.upper()])
    return decode(job, image, name, _count_frames(image))


def decode(job: Job, image: Image.Image, name: str, frames: int) -> Decoded:
    size, info = image.size, dict(image.info)
    blocks = Blocks(
        exif=exif.parse(info.get("exif") or b""),
        xmp=[info.get("xmp") or b""],
        comments=[("caption", undeclared(info.get("comment", b"")))],
    )
    bits = info.get("bit_depth", None if name == "avif" else 8)
    # Counted first, because Pillow turns the later frames of a GIF into RGB.
    depth = bits and bits * len(image.getbands())
    return Decoded(
        format=name,
        pixels=pixels(job, image, name, frames),
        size=size,
        orientation=blocks.orientation(),
        profile=info.get("icc_profile") or b"",
        bits=bits,
        depth=_bmp_depth(job) if name == "bmp" else depth,
        frames=frames,
        blocks=blocks,
    )


def pixels(job: Job, image: Image.Image, name: str, frames: int = 1) -> Image.Image:
    """The current page of `image`, or the best of its frames, at the preview's size."""
    size = image.size
    with job.admit(size, math.prod(size) * _BYTES_PER_PIXEL[name]):
        image.draft(None, job.least(size))  # A HEIC may hold a large enough thumbnail.
        image.load()
        # Copied, because the next frame is drawn over this one.
        candidates = [job.reduced(to_eight_bits(image), size).copy()]
        seen = min(frames, _MAX_FRAMES_SEEN, _MAX_FRAME_PIXELS_SEEN // math.prod(size))
        with suppress(*PILLOW_ERRORS):  # An animation that is cut short still has its start.
            for frame in range(1, seen, math.ceil(seen / _FRAMES_COMPARED) or 1):
                image.seek(frame)
                candidates.append(job.reduced(to_eight_bits(image), size).copy())
    return first_clear_frame(candidates)


def first_clear_frame(frames: list[Image.Image]) -> Image.Image:
    """The first frame with at least half the contrast of any, since many animations fade in."""
    if len(frames) == 1:
        return frames[0]
    contrasts = np.array([np.asarray(to_srgb(frame, b"").convert("L")).std() for frame in frames])
    return frames[int(np.argmax(contrasts >= contrasts.max() / 2))]


def _bmp_depth(job: Job) -> int:
    """Pillow widens 4 bits to 8 and 16 to 24. The oldest header, of 12 bytes, has shorter sizes."""
    job.file.seek(14)
    header = job.file.read(16)
    return header[10 if header[0] == 12 else 14]


def _count_frames(image: Image.Image) -> int:
    try:
        return getattr(image, "n_frames", 1)
    except PILLOW_ERRORS:
        # GIF has no frame count, so Pillow walked the frames until it met the damage.
        whole = max(1, image.tell())
        image.seek(0)
        return whole
