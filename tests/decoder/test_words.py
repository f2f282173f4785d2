"""The words that are written into a picture's file."""

import io
import zlib

import imagecodecs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL.ExifTags import GPS, Base

from picmesh.metadata.values import MAX_SOURCE_VALUES, MAX_VALUE_LENGTH, tidy_date
from picmesh_services.decoder.embedded import exif
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.readers import raw
from tests.decoder import files
from tests.decoder.files import is_upright, quarters, saved, with_iptc, words
from tests.support import SAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL.TiffImagePlugin")

JPEG, PNG = saved(quarters()), saved(quarters(), "PNG")
EXIF = files.exif({Base.Artist: "A. Smith"})
XMP = files.xmp("<dc:title>Færgen</dc:title>")
BOTH = [("xmp", "title", "Færgen"), ("exif", "creator", "A. Smith")]
seeded = settings(derandomize=True, deadline=None, database=None)


def test_exif(decode):
    block = files.exif(
        {
            Base.ImageDescription: "Fähre".encode(),
            Base.Make: "NIKON CORPORATION",
            Base.Model: "NIKON D70",
            Base.Artist: "A. Smith; B. Jones",
            Base.Copyright: b"\xa9 2004 Archive",
            Base.DateTime: "2020:01:01 10:00:00",
            Base.XPKeywords: "港;boat\0".encode("utf-16-le"),
        },
        {Base.DateTimeOriginal: "2004:07:01 12:30:00"},
        {
            GPS.GPSLatitudeRef: "S",
            GPS.GPSLatitude: (33, 51, 36),
            GPS.GPSLongitudeRef: "W",
            GPS.GPSLongitude: (70, 30, 0),
        },
    )
    assert [entry[1:] for entry in words(decode(saved(quarters(), exif=block)))] == [
        ("caption", "Fähre"),
        ("creator", "A. Smith"),
        ("creator", "B. Jones"),
        ("rights", "© 2004 Archive"),
        ("camera", "NIKON D70"),
        ("date", "2004-07-01T12:30:00"),
        ("gps", "-33.860000,-70.500000"),
        ("keywords", "港"),
        ("keywords", "boat"),
    ]


@pytest.mark.parametrize(
    "written",
    [
        b"ASCII\0\0\0" + "Café 7".encode(),
        b"UNICODE\0" + "Café 7".encode("utf-16-le"),
        b"UNICODE\0" + "Café 7".encode("utf-16-be"),
        b"UNICODE\0" + "Café 7".encode("utf-16"),
        "Café 7".encode(),
    ],
)
def test_user_comment(decode, written):
    content = saved(quarters(), exif=files.exif(photo={Base.UserComment: written}))
    assert words(decode(content)) == [("exif", "caption", "Café 7")]


@pytest.mark.parametrize(
    ("encoding", "declared"),
    [("utf-8", b"\x1c\x01\x5a\0\x03\x1b%G"), ("utf-8", b""), ("latin-1", b"")],
)
def test_iptc(decode, encoding, declared):
    datasets = {
        120: "0042",
        5: "Færgen",
        101: "Dänemark",
        116: "© 1911",
        25: "Århus",
        55: "19110000",
    }
    block = files.iptc(*((key, value.encode(encoding)) for key, value in datasets.items()))
    assert words(decode(with_iptc(JPEG, declared + block))) == [
        ("iptc", "date", "1911"),
        ("iptc", "caption", "0042"),
        ("iptc", "title", "Færgen"),
        ("iptc", "rights", "© 1911"),
        ("iptc", "place", "Dänemark"),
        ("iptc", "keywords", "Århus"),
    ]


def test_every_source_is_given_best_first(decode):
    content = saved(
        quarters(),
        xmp=files.xmp("<dc:description>one</dc:description>"),
        exif=files.exif({Base.ImageDescription: "three"}),
        comment="four",
    )
    found = words(decode(with_iptc(content, files.iptc((120, b"two")))))
    assert [(source, value) for source, _, value in found] == [
        ("xmp", "one"),
        ("iptc", "two"),
        ("exif", "three"),
        ("comment", "four"),
    ]


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "AVIF", "HEIF"])
def test_blocks_in_each_container(decode, kind):
    assert words(decode(saved(quarters(), kind, exif=EXIF, xmp=XMP))) == BOTH


def test_blocks_in_jpeg_2000(decode):
    boxes = files.box(b"uuid", bytes.fromhex("be7acfcb97a942e89c71999491e3afac") + XMP)
    boxes += files.box(b"uuid", b"JpgTiffExif->JP2" + EXIF[6:])
    assert words(decode(saved(quarters(), "JPEG2000") + boxes)) == BOTH


def test_blocks_in_jpeg_xl(decode):
    content = imagecodecs.jpegxl_encode(np.asarray(quarters()), usecontainer=True)
    content += files.box(b"Exif", bytes(4) + EXIF[6:])
    content += files.box(b"brob", b"xml " + imagecodecs.brotli_encode(XMP))
    assert words(decode(content)) == BOTH


def test_blocks_in_a_cr3():
    head = files.box(b"ftyp", b"crx ") + files.box(b"CMT1", EXIF[6:]) + files.box(b"uuid", XMP)
    texts = raw.blocks_of(io.BytesIO(head), Blocks()).texts()
    assert [(text.source, text.field, text.value) for text in texts] == BOTH


def test_a_later_page_has_its_own_words_and_the_documents(decode):
    block = files.iptc((25, b"ledger"))
    tags = [(700, "B", len(XMP), XMP), (33723, "B", len(block), block)]
    content = files.tiff((quarters(), {"extratags": tags}), (quarters(), {"description": "Verso"}))
    assert words(decode(content, page=1)) == [
        ("xmp", "title", "Færgen"),
        ("iptc", "keywords", "ledger"),
        ("exif", "caption", "Verso"),
    ]


def test_png_text_after_the_pixels_and_after_a_bad_chunk(decode):
    block = files.iptc((90, b"Kiel"))
    chunks = [
        files.chunk(b"zTXt", b"Title\0\0not zlib"),
        files.chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(XMP)),
        files.chunk(b"tEXt", b"Description\0D\xe4nemark"),
        files.chunk(b"tEXt", b"Creation Time\0Thu, 01 Jul 2004 12:30:00 +0200"),
        files.chunk(b"tEXt", b"Raw profile type iptc\0\niptc\n  9\n" + block.hex().encode()),
    ]
    assert words(decode(PNG[:-12] + b"".join(chunks) + PNG[-12:])) == [
        ("xmp", "title", "Færgen"),
        ("iptc", "place", "Kiel"),
        ("comment", "caption", "Dänemark"),
        ("comment", "date", "2004-07-01T12:30:00"),
    ]


@pytest.mark.parametrize("name", [b"tEXt", b"iCCP", b"eXIf"])
def test_a_png_chunk_with_a_wrong_checksum_spoils_no_picture(decode, name):
    bad = files.chunk(name, b"Title\0\0x")[:-4] + bytes(4)
    assert is_upright(decode(PNG[:33] + bad + PNG[33:]))


def test_extended_xmp(decode):
    content = JPEG
    for start in (0, 100):
        header = b"A" * 32 + len(XMP).to_bytes(4) + start.to_bytes(4)
        piece = XMP[start:] if start else XMP[:100]
        content = files.with_segment(
            content, 0xE1, b"http://ns.adobe.com/xmp/extension/\0" + header + piece
        )
    assert words(decode(content)) == BOTH[:1]


@pytest.mark.parametrize(
    ("caption", "kept"),
    [
        ("OLYMPUS DIGITAL CAMERA         ", False),
        ("SONY DSC", False),
        ("DCIM\\100GOPRO", False),
        ("Created with GIMP", False),
        ("Apple iPhone 7", False),
        ("          ", False),
        ("Apple", True),
        ("My first digital camera", True),
        ("Made with love", True),
        ("1911", True),
    ],
)
def test_boilerplate_is_not_a_caption(decode, caption, kept):
    block = files.exif({Base.ImageDescription: caption, Base.Make: "Apple", Base.Model: "iPhone 7"})
    assert (
        ("exif", "caption", caption.strip()) in words(decode(saved(quarters(), exif=block)))
    ) == kept


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("1911", "1911"),
        ("1998-05", "1998-05"),
        ("19980500", "1998-05"),
        ("1998:  :     :  :  ", "1998"),
        ("2004:07:01 12:30:00", "2004-07-01T12:30:00"),
        ("2004-07-01T12:30:00.25+02:00", "2004-07-01T12:30:00"),
        ("2004-07-01T12:30Z", "2004-07-01T12:30"),
        ("2004:07:01 24:30:00", "2004-07-01"),
        ("c. 1920", "c. 1920"),
        ("1930s", "1930s"),
        ("1914-1918", "1914-1918"),
        ("1914-18", "1914-18"),
        ("0000:00:00 00:00:00", ""),
        ("    :  :     :  :  ", ""),
        ("1970:01:01 00:00:00", ""),
    ],
)
def test_dates(written, expected):
    assert tidy_date(written) == expected


def test_the_day_of_scanning_is_a_date_only_if_there_is_no_other(decode):
    scan = saved(quarters(), xmp=files.xmp("<xmp:CreateDate>2019-03-04</xmp:CreateDate>"))
    assert words(decode(scan)) == [("xmp", "date", "2019-03-04")]
    dated = with_iptc(scan, files.iptc((55, b"19110605"), (60, b"101500+0100")))
    assert words(decode(dated)) == [("iptc", "date", "1911-06-05T10:15:00")]


def test_a_tag_that_points_nowhere_spoils_no_other(decode):
    block = bytearray(files.exif({270: "A caption", 274: 6, Base.Artist: "A. Smith"}))
    block[24:28] = b"\x7f\xff\xff\xff"
    output = decode(saved(files.as_stored(quarters(), 6), exif=bytes(block)))
    assert words(output) == BOTH[1:]
    assert is_upright(output)


def test_broken_xmp_keeps_what_comes_before_the_break(decode):
    packet = files.xmp("<dc:title>Færgen</dc:title><dc:rights>cut</dc:oops>")
    assert words(decode(saved(quarters(), xmp=packet, exif=EXIF))) == BOTH


def test_sizes_are_bounded():
    keywords = [(25, b"k%d" % number) for number in range(3000)]
    texts = Blocks(iptc=[files.iptc((120, b"long " * 6000), *keywords)]).texts()
    assert len(texts) == MAX_SOURCE_VALUES
    assert MAX_VALUE_LENGTH - 5 < len(texts[0].value) <= MAX_VALUE_LENGTH


@seeded
@given(st.sampled_from([0xE1, 0xED]), st.binary(max_size=80), st.integers(0, 60))
def test_no_metadata_spoils_the_picture(decode, marker, noise, kept):
    start = {0xE1: EXIF, 0xED: with_iptc(JPEG, files.iptc((120, b"A caption")))[6:]}[marker]
    output = decode(files.with_segment(JPEG, marker, start[:kept] + noise))
    assert output.picture.width * output.picture.height == 96 * 64


@seeded
@given(st.dictionaries(st.integers(6, 150), st.integers(0, 255), max_size=6), st.binary())
def test_damaged_blocks_give_only_clean_texts(changes, noise):
    block = bytearray(
        files.exif({270: "A caption", 274: 3}, {Base.UserComment: b"UNICODE\0ab"}, {2: (1, 2, 3)})
    ).ljust(151, b"\0")
    for at, value in changes.items():
        block[at] = value
    blocks = Blocks(exif=exif.parse(bytes(block)), xmp=[noise], iptc=[b"\x1c\x02\x78\0" + noise])
    assert 1 <= blocks.orientation() <= 8
    assert all(text.value == text.value.strip() != "" for text in blocks.texts())


def test_a_compressors_signature_is_no_caption(decode):
    rocket = (SAMPLES / "rocket.jpg").read_bytes()
    assert b"cmp3.10.3.2Lq3 0x756ffbf7" in rocket
    assert "caption" not in {text.field for text in decode(rocket).texts}
