"""PNG. Its chunks are read here, since libraries stop at a bad one or miss those at the end."""

import math
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import BinaryIO

from PIL import Image

from picmesh.metadata.values import FILE_DATE
from picmesh_services.decoder.embedded import exif, iptc
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.embedded.strings import undeclared
from picmesh_services.decoder.readers import streaming, whole
from picmesh_services.decoder.readers.job import Decoded, Job

_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_MAX_TEXT_BYTES = 8 * 2**20
_MAX_CHUNKS = 64
_FIELDS = {
    "description": "caption",
    "comment": "caption",
    "title": "title",
    "author": "creator",
    "copyright": "rights",
    "creation time": FILE_DATE,
}
# By colour type, once a palette is looked up.
_BANDS = {0: 1, 2: 3, 3: 4, 4: 2, 6: 4}
_PALETTE = 3


def read(job: Job) -> Decoded:
    job.file.seek(12)
    name, width, height, bits, colour_type, interlaced = struct.unpack(
        ">4sIIBBxxB", job.file.read(17)
    )
    if name != b"IHDR" or not width or not height:
        raise ValueError("it does not start with its size")
    size, frames, blocks = (width, height), 1, Blocks()
    for name, body in _chunks(job.file):
        if name == b"acTL":
            frames = max(1, int.from_bytes(body[:4]))
        elif name == b"eXIf":
            blocks.exif += exif.parse(body)
        else:
            with suppress(ValueError, zlib.error):
                _add_text(blocks, name, body)

    if frames > 1:
        image = Image.open(job.file, formats=["PNG"])
        profile = image.info.get("icc_profile") or b""
        pixels = whole.pixels(job, image, "png", frames)
    else:
        pixel = _BANDS.get(colour_type, 4) * max(1, bits // 8)
        # The rows of an interlaced picture are complete only after the last pass.
        held = math.prod(size) * pixel if interlaced else streaming.window_bytes(job, size, pixel)
        with job.admit(size, held):
            pixels, profile = streaming.pixels(job, "pngload_source", fail_on="truncated")
    return Decoded(
        format="png",
        pixels=pixels,
        size=size,
        orientation=blocks.orientation(),
        profile=profile,
        bits=bits,
        depth=bits if colour_type == _PALETTE else bits * _BANDS.get(colour_type, 4),
        frames=frames,
        blocks=blocks,
    )


def _chunks(file: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """The chunks of metadata, by name."""
    at, room = 8, _MAX_CHUNKS
    file.seek(at)
    while room and len(header := file.read(8)) == 8 and header[4:].isalpha():
        length, name = int.from_bytes(header[:4]), header[4:]
        if name in (b"acTL", b"eXIf", *_TEXT_CHUNKS) and length <= _MAX_TEXT_BYTES:
            room -= 1
            yield name, file.read(length)
        at = file.seek(at + length + 12)


def _add_text(blocks: Blocks, chunk: bytes, body: bytes) -> None:
    key, _, content = body.partition(b"\0")
    compressed = chunk == b"zTXt"
    if compressed:
        content = content[1:]
    elif chunk == b"iTXt":
        compressed = content[:1] == b"\1"
        _language, _translated_key, content = content[2:].split(b"\0", 2)
    if compressed:
        content = zlib.decompressobj().decompress(content, _MAX_TEXT_BYTES)

    keyword = key.decode("latin-1").lower()
    if keyword == "xml:com.adobe.xmp":
        blocks.xmp = [content]
    elif keyword.startswith("raw profile type "):
        _add_raw_profile(blocks, content)
    elif field := _FIELDS.get(keyword):
        # tEXt should be Latin-1, but many programs write UTF-8 there.
        value = content.decode(errors="replace") if chunk == b"iTXt" else undeclared(content)
        if field == FILE_DATE:
            with suppress(ValueError, OverflowError):  # PNG suggests e-mail's form of dates.
                value = parsedate_to_datetime(value).isoformat()
        blocks.comments.append((field, value))


def _add_raw_profile(blocks: Blocks, content: bytes) -> None:
    """ImageMagick, GIMP and exiv2 store a block as its name, its length and hexadecimal digits."""
    name, _length, digits = content.decode("ascii").lower().split(maxsplit=2)
    block = bytes.fromhex(digits)
    if name in ("exif", "app1"):
        blocks.exif = exif.parse(block)
    elif name in ("iptc", "8bim"):
        blocks.iptc = [iptc.within_photoshop(block) or block]
    elif name == "xmp":
        blocks.xmp = [block]
