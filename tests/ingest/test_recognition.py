import pytest

from picmesh_gateway.ingest.recognition import (
    looks_like_picture,
    named_as_picture,
    named_as_raw,
    pair_raws,
)


@pytest.mark.parametrize(
    ("name", "picture", "raw"),
    [
        ("a.JPG", True, False),
        ("1987.12.4.tiff", True, False),
        ("a.jxl", True, False),
        ("a.Nef", True, True),
        ("a.jpg.xmp", False, False),
        ("a.mov", False, False),
        ("jpg", False, False),
    ],
)
def test_names(name, picture, raw):
    assert (named_as_picture(name), named_as_raw(name)) == (picture, raw)


@pytest.mark.parametrize(
    ("head", "picture"),
    [
        (b"\xff\xd8\xff\xe0", True),
        (b"II+\0\x08\0\0\0", True),
        (b"\0\0\0\x18ftypheix", True),
        (b"\0\0\0\x18ftypcrx ", True),
        (b"FUJIFILMCCD-RAW", True),
        (b"BM" + bytes(12) + b"\x28\0\0\0", True),
        (b"BMW 2002, Volvo 240, Saab 900", False),
        (b"\0\0\0\x18ftypmp42", False),
        (b"RIFF\0\0\0\0WAVE", False),
        (b"%PDF-1.7", False),
        (b"", False),
    ],
)
def test_content(head, picture):
    assert looks_like_picture(head) == picture


def test_a_raw_pairs_with_the_jpeg_or_heic_beside_it():
    names = ["a.NEF", "A.jpg", "a.heic", "b.cr3", "b.HIF", "c.dng", "c.png", "d.arw", "d.arw.jpg"]
    assert pair_raws(names) == {"a.NEF": "A.jpg", "b.cr3": "b.HIF", "d.arw": "d.arw.jpg"}
