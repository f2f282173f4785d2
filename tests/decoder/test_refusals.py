"""A file that cannot be read is refused with its cause."""

import struct
from contextlib import suppress

import imagecodecs
import numpy as np
import pytest
from filelock import FileLock, Timeout
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from picmesh.errors import BadInput, TooLarge
from picmesh_services.decoder import formats, limits
from tests.decoder import files
from tests.decoder.files import quarters, saved

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL.TiffImagePlugin")

KINDS = ["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "AVIF", "HEIF", "JPEG2000"]
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8))
WHOLE = {kind: saved(NOISE, kind, exif=files.exif({270: "Harbour"})) for kind in KINDS}
WHOLE["JXL"] = imagecodecs.jpegxl_encode(np.asarray(NOISE), usecontainer=True)
WHOLE["DNG"] = files.dng(quarters(), sensor=(64, 96))
# Its headers are sound, so it would be its own preview, but a Huffman table has too many codes.
_COUNTS = WHOLE["JPEG"].index(b"\xff\xc4") + 5
REUSABLE_BUT_FOR_ITS_CODES = WHOLE["JPEG"][:_COUNTS] + b"\xff" * 4 + WHOLE["JPEG"][_COUNTS + 4 :]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (bytes(5000), "only zeros"),
        (b"<html>404</html>", "not a picture"),
        (b"%PDF-1.7\n", "application/pdf"),
        (b"FUJIFILMCCD-RAW 0201" + bytes(200), "camera RAW file is damaged"),
        (WHOLE["JPEG"][:100], "JPEG file is damaged"),
        (REUSABLE_BUT_FOR_ITS_CODES, "JPEG file is damaged"),
        (WHOLE["JPEG"][: WHOLE["JPEG"].index(b"\xff\xda") + 14], "before its first pixel"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_cause_is_named(decode, content, cause):
    with pytest.raises(BadInput, match=cause):
        decode(content)


@pytest.mark.parametrize("kind", [*KINDS[1:], "JXL"])
def test_half_a_file_is_damaged(decode, kind):
    with pytest.raises(BadInput, match="damaged"):
        decode(WHOLE[kind][: len(WHOLE[kind]) // 2])


@pytest.mark.parametrize(("kind", "extra"), [("HEIF", "heic"), ("JXL", "jxl")])
def test_a_missing_extra_is_named(decode, monkeypatch, kind, extra):
    monkeypatch.setitem(formats.EXTRAS, extra, "not_installed")
    with pytest.raises(BadInput, match=rf"install '\.\[{extra}\]'"):
        decode(WHOLE[kind])


def png_header(width, height, interlaced=0):
    header = struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + files.chunk(b"IHDR", header) + files.chunk(b"IDAT", b"")


def progressive_header(side):
    jpeg = saved(quarters(), progressive=True)
    at = jpeg.index(b"\xff\xc2") + 5
    return jpeg[:at] + struct.pack(">HH", side, side) + jpeg[at + 4 :]


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        (png_header(50_000, 50_000), "1,000 megapixels"),
        (png_header(300_000, 10), "250,000 pixels a side"),
        (png_header(20_000, 20_000, interlaced=1), "1,000 MB"),
        (progressive_header(25_000), "1,000 MB"),
        (WHOLE["GIF"][:6] + struct.pack("<HH", 30_000, 30_000) + WHOLE["GIF"][10:], "1,000 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_limit_is_named_from_the_header_alone(decode, content, limit):
    with pytest.raises(TooLarge, match=limit):
        decode(content)


def test_too_many_pages(decode):
    with pytest.raises(TooLarge, match="2,000 pages"):
        decode(files.tiff(*[np.zeros((2, 2), np.uint8)] * 2001))


def test_only_one_large_picture_is_decoded_at_a_time(tmp_path):
    turn = tmp_path / "lock"
    with limits.admitted((1, 1), 10**6, turn), FileLock(turn, blocking=False):
        pass
    with limits.admitted((1, 1), 10**9, turn), pytest.raises(Timeout):
        FileLock(turn, blocking=False).acquire()


@pytest.mark.parametrize("kind", WHOLE)
@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.dictionaries(st.integers(8, 400), st.integers(0, 255), max_size=3), st.integers(0, 500))
def test_damage_gives_a_picture_or_a_refusal(decode, kind, changes, missing):
    content = bytearray(WHOLE[kind])
    for at, value in changes.items():
        content[at] = value
    with suppress(BadInput):
        files.preview(decode(bytes(content[: len(content) - missing]))).load()
