"""JPEG XL, through imagecodecs. That gives only pixels, so the header is read here."""

import io
import math
from dataclasses import replace

import imagecodecs

from picmesh_services.decoder.colour import from_samples
from picmesh_services.decoder.embedded import exif
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.geometry import Size
from picmesh_services.decoder.readers import jpeg
from picmesh_services.decoder.readers.boxes import Box, boxes
from picmesh_services.decoder.readers.job import Decoded, Job

_BYTES_PER_PIXEL = 24
_CODESTREAM = b"\xff\x0a"
_RATIOS = {1: (1, 1), 2: (12, 10), 3: (4, 3), 4: (3, 2), 5: (16, 9), 6: (5, 4), 7: (2, 1)}


def read(job: Job) -> Decoded:
    length = job.length()
    bare = job.file.read(2) == _CODESTREAM
    contents = [Box(b"jxlc", 0, length)] if bare else list(boxes(job.file, 0, length))
    # A codestream in several boxes has a counter before each part.
    head = next((box.read(job.file, 20) for box in contents if box.name in (b"jxlc", b"jxlp")), b"")
    stored = declared_size(head.partition(_CODESTREAM)[2])

    with job.admit(stored, length + math.prod(stored) * _BYTES_PER_PIXEL):
        job.file.seek(0)
        if any(box.name == b"jbrd" for box in contents):
            # It was made from a JPEG, which comes back exactly, with its profile and metadata.
            original = io.BytesIO(imagecodecs.jpegxl_decode_jpeg(job.file.read(), numthreads=1))
            return replace(jpeg.read(replace(job, file=original)), format="jxl")
        # libjxl turns the picture as its header says. EXIF only repeats that.
        samples = imagecodecs.jpegxl_decode(job.file.read(), index=0, numthreads=1)
        image = from_samples(samples)
        return Decoded(
            format="jxl",
            pixels=job.reduced(image, image.size),
            size=image.size,
            bits=8 * samples.itemsize,
            depth=8 * samples[0, 0].nbytes,
            blocks=_blocks(job, contents),
        )


def declared_size(header: bytes) -> Size:
    """Read the SizeHeader (ISO/IEC 18181-1) that follows a codestream's signature."""
    bits = int.from_bytes(header, "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    in_eights = take(1)

    def side() -> int:
        return 8 * (take(5) + 1) if in_eights else take((9, 13, 18, 30)[take(2)]) + 1

    height = side()
    if ratio := _RATIOS.get(take(3)):
        return height * ratio[0] // ratio[1], height
    return side(), height


def _blocks(job: Job, contents: list[Box]) -> Blocks:
    blocks = Blocks()
    for box in contents:
        if box.name not in (b"Exif", b"xml ", b"brob"):
            continue
        name, body = box.name, box.read(job.file)
        if name == b"brob":  # Another box, compressed with Brotli.
            try:
                name, body = body[:4], bytes(imagecodecs.brotli_decode(body[4:], out=2**20))
            except imagecodecs.BrotliError:
                continue
        if name == b"Exif":
            blocks.exif = exif.parse(body[4 + int.from_bytes(body[:4]) :])
        elif name == b"xml ":
            blocks.xmp = [body]
    return blocks
