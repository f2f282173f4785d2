"""JPEG 2000, decoded at the smallest of its resolutions that is enough."""

import math

from PIL.Jpeg2KImagePlugin import Jpeg2KImageFile

from picmesh_services.decoder.colour import to_eight_bits
from picmesh_services.decoder.embedded import exif
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.geometry import halvings
from picmesh_services.decoder.readers.boxes import Box, boxes
from picmesh_services.decoder.readers.job import Decoded, Job

_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_EXIF_UUID = b"JpgTiffExif->JP2"
_CODING_STYLE = b"\xff\x52"
_BYTES_PER_SAMPLE = 10


def read(job: Job) -> Decoded:
    length = job.length()
    image = Jpeg2KImageFile(job.file)
    size = image.size
    blocks, profile, codestream = Blocks(), b"", Box(b"jp2c", 0, length)
    for box in boxes(job.file, 0, length) if image.codec == "jp2" else ():
        if box.name == b"jp2c":
            codestream = box
        elif box.name == b"jp2h":
            profile = _profile(job, box)
        elif box.name == b"uuid":
            body = box.read(job.file)
            if body.startswith(_XMP_UUID):
                blocks.xmp = [body[16:]]
            elif body.startswith(_EXIF_UUID):
                blocks.exif = exif.parse(body[16:])

    header = codestream.read(job.file, 2**16)
    steps = halvings(size, job.least(size), most=_levels(header))
    samples = math.prod(size) * len(image.getbands()) / 4**steps
    with job.admit(size, length + samples * _BYTES_PER_SAMPLE):
        image.reduce = steps
        # OpenJPEG rounds a reduced size up. Pillow rounds it to the nearest, and then reports a
        # broken stream. A size that divides evenly makes them agree.
        width, height = (math.ceil(side / 2**steps) * 2**steps for side in size)
        image._size = width, height
        image.load()
        # Copied, because this class hides the `reduce` method that resizing calls.
        pixels = job.reduced(to_eight_bits(image.copy()), size)
    bits = (int.from_bytes(header[42:43]) & 0x7F) + 1
    return Decoded(
        format="jpeg2000",
        pixels=pixels,
        size=size,
        orientation=blocks.orientation(),
        profile=profile,
        bits=bits,
        depth=bits * len(image.getbands()),
        blocks=blocks,
    )


def _levels(header: bytes) -> int:
    """How often the codestream's wavelet transform halved the picture."""
    at = 2
    while at + 10 <= len(header):
        if header[at : at + 2] == _CODING_STYLE:
            return header[at + 9]
        at += 2 + int.from_bytes(header[at + 2 : at + 4])
    return 0


def _profile(job: Job, header: Box) -> bytes:
    for box in boxes(job.file, header.start, header.end):
        # Methods 2 and 3 are followed by two bytes and an ICC profile.
        if box.name == b"colr" and (body := box.read(job.file))[:1] in (b"\2", b"\3"):
            return body[3:]
    return b""
