"""JPEG, decoded at a half, a quarter or an eighth of its size where that is enough."""

import io
import math
import re

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from picmesh.errors import BadInput
from picmesh_services.decoder.colour import is_srgb
from picmesh_services.decoder.embedded import exif, iptc
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.embedded.strings import undeclared
from picmesh_services.decoder.preview import Preview
from picmesh_services.decoder.readers.job import Decoded, Job

_MAX_REUSED_BYTES = 128_000
_END = b"\xff\xd9"
_START_OF_SCAN = 0xDA
_BASELINE_SEGMENTS = {0xC0, 0xC4, 0xDB, 0xDD, _START_OF_SCAN}
_METADATA_SEGMENTS = {*range(0xE0, 0xF0), 0xFE}
_MARKER_AFTER_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7]")
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENDED_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_PHOTOSHOP = b"Photoshop 3.0\0"


class _Jpeg(JpegImageFile):
    """Supplies a missing end marker, as Pillow's global switch would, and remembers doing so."""

    truncated = False

    def load_read(self, read_bytes: int) -> bytes:
        if (data := super().load_read(read_bytes)) or self.truncated:
            return data
        self.truncated = True
        return _END


def read(job: Job, *, reuse: bool = True) -> Decoded:
    """With `reuse`, a small JPEG that needs no change is its own preview, and loses nothing."""
    image = _Jpeg(job.file)
    if job.file.tell() >= job.length():
        raise BadInput("the JPEG file is cut short before its first pixel")
    size, blocks = image.size, _blocks(image.applist)
    orientation = blocks.orientation()
    profile = image.info.get("icc_profile") or b""

    pixels: Image.Image | Preview
    if reuse and orientation == 1 and (own := _as_preview(job, image, profile)):
        pixels = Preview.of(own)
    else:
        with job.admit(size, _coefficient_bytes(image)):
            image.draft(None, job.least(size))
            image.load()
        pixels = job.reduced(image, size)
    return Decoded(
        format="jpeg",
        pixels=pixels,
        size=size,
        orientation=orientation,
        profile=profile,
        bits=image.bits,
        depth=image.bits * image.layers,
        truncated=image.truncated,
        blocks=blocks,
    )


def _as_preview(job: Job, image: JpegImageFile, profile: bytes) -> bytes | None:
    """The file itself without its metadata, if it is small and in sRGB."""
    small = job.length() <= _MAX_REUSED_BYTES and job.target(image.size) == image.size
    if job.verbatim or not (small and _is_ycbcr(image) and is_srgb(profile)):
        return None
    job.file.seek(0)
    return without_metadata(job.file.read())


def without_metadata(jpeg: bytes) -> bytes | None:
    """Only the segments that make the picture. None unless it is one complete baseline scan."""
    kept = io.BytesIO()
    kept.write(jpeg[:2])
    at, marker = 2, 0
    while marker != _START_OF_SCAN:
        if at + 4 > len(jpeg) or jpeg[at] != 0xFF:
            return None
        marker, end = jpeg[at + 1], at + 2 + int.from_bytes(jpeg[at + 2 : at + 4])
        if marker in _BASELINE_SEGMENTS:
            kept.write(jpeg[at:end])
        elif marker not in _METADATA_SEGMENTS:
            return None
        at = end
    after = _MARKER_AFTER_SCAN.search(jpeg, at)
    return kept.getvalue() + jpeg[at : after.end()] if after and after[0] == _END else None


def _is_ycbcr(image: JpegImageFile) -> bool:
    """Whether a decoder would take it for the same colours without its JFIF or Adobe segment."""
    components = [component for component, *_ in image.layer]
    return components == [1, 2, 3] and image.info.get("adobe_transform", 1) == 1


def _coefficient_bytes(image: JpegImageFile) -> float:
    """A progressive JPEG is held whole, at two bytes a sample, whatever size is asked for."""
    if not image.info.get("progressive"):
        return 0
    samplings = [across * down for _, across, down, _ in image.layer]
    return 2 * math.prod(image.size) * sum(samplings) / max([1, *samplings])


def _blocks(segments: list[tuple[str, bytes]]) -> Blocks:
    def starting(prefix: bytes) -> list[bytes]:
        return [body[len(prefix) :] for _, body in segments if body.startswith(prefix)]

    # What is too long for one segment goes on in the next. Each piece of extended XMP starts
    # with a digest of 32 bytes, the whole length and its own offset.
    extended = sorted(starting(_EXTENDED_XMP), key=lambda piece: piece[:40])
    return Blocks(
        exif=exif.parse(b"".join(starting(b"Exif\0\0"))),
        xmp=[*starting(_XMP), b"".join(piece[40:] for piece in extended)],
        iptc=[iptc.within_photoshop(b"".join(starting(_PHOTOSHOP)))],
        comments=[("caption", undeclared(body)) for name, body in segments if name == "COM"],
    )
