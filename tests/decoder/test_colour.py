"""Profiles, deep samples and transparency."""

import imagecodecs
import numpy as np
import pytest
import pyvips
from PIL import Image, ImageCms

from tests.decoder import files
from tests.decoder.files import corners, is_upright, preview, quarters, saved, tags

P3, PRESS = (bytes(pyvips.Operation.call("profile_load", name)) for name in ("p3", "cmyk"))
# One colour in both spaces.
IN_P3, IN_SRGB = (200, 100, 50), (215, 93, 31)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
def test_a_wide_gamut_becomes_srgb(decode, kind):
    output = decode(saved(Image.new("RGB", (64, 64), IN_P3), kind, icc_profile=P3, quality=95))
    assert np.abs(corners(output) - IN_SRGB).max() <= 4


def test_a_heic_may_name_its_gamut(decode):
    content = saved(Image.new("RGB", (64, 64), IN_P3), "HEIF", color_primaries=12, quality=95)
    assert np.abs(corners(decode(content)) - IN_SRGB).max() <= 4


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_cmyk_is_read_with_its_profile_or_without(decode, kind):
    plain = decode(saved(quarters().convert("CMYK"), kind))
    assert is_upright(plain)
    assert plain.facts["mode"] == "cmyk"
    # Cyan ink is far from a screen's 0, 255, 255.
    cyan = Image.new("CMYK", (32, 32), (255, 0, 0, 0))
    red, green, blue = corners(decode(saved(cyan, kind, icc_profile=PRESS)))[0]
    assert red < 40
    assert 140 < green < 190
    assert 200 < blue < 250


def test_a_lab_scan(decode):
    srgb, lab = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    image = ImageCms.profileToProfile(
        Image.new("RGB", (32, 32), IN_P3), srgb, lab, outputMode="LAB"
    )
    assert np.abs(corners(decode(saved(image, "TIFF"))) - IN_P3).max() <= 8


def test_a_deep_lab_scan(decode):
    scan = pyvips.Image.new_from_array(np.full((32, 32, 3), IN_P3, np.uint8), interpretation="srgb")
    content = scan.colourspace("labs").tiffsave_buffer()
    assert np.abs(corners(decode(content)) - IN_P3).max() <= 3


@pytest.mark.parametrize("profile", [b"not a profile", PRESS], ids=["damaged", "for CMYK"])
def test_an_unusable_profile_is_ignored(decode, profile):
    assert is_upright(decode(saved(quarters(), icc_profile=profile)))


@pytest.mark.parametrize("side", [64, 1400])
@pytest.mark.parametrize(
    "write",
    [
        lambda tones: saved(Image.fromarray((tones * 65535).astype(np.uint16)), "PNG"),
        lambda tones: saved(Image.fromarray((tones * 65535).astype(np.uint16)), "JPEG2000"),
        lambda tones: imagecodecs.jpegxl_encode((tones * 65535).astype(np.uint16), effort=1),
        lambda tones: files.tiff((tones * 65535).astype(np.uint16)),
        lambda tones: saved(Image.fromarray((tones * 65535).astype(">u2")), "TIFF"),
        lambda tones: files.tiff(((tones * 65535).astype(np.uint16), {"compression": "zstd"})),
        lambda tones: files.tiff(np.dstack([tones * 65535] * 3).astype(np.uint16)),
        lambda tones: files.tiff((tones * 4095).astype(np.uint16)),
        lambda tones: files.tiff(tones.astype(np.float32)),
        lambda tones: files.tiff(
            (((1 - tones) * 65535).astype(np.uint16), {"photometric": "miniswhite"})
        ),
    ],
)
def test_a_deep_scan_keeps_its_tones(decode, write, side):
    tones = np.kron([[0.2, 0.4], [0.6, 0.8]], np.ones((side // 2, side // 2)))
    assert np.abs(corners(decode(write(tones)))[:, 0] - [51, 102, 153, 204]).max() <= 2


def test_measurements_are_stretched_and_their_gaps_are_black(decode):
    heights = np.kron([[-400, 600], [1600, np.nan]], np.ones((16, 16))).astype(np.float32)
    assert np.abs(corners(decode(files.tiff(heights)))[:, 0] - [0, 128, 255, 0]).max() <= 2


def test_a_fax_is_black_on_white(decode):
    page = Image.new("1", (1728, 1000), 1)
    page.paste(0, (0, 0, 864, 500))
    assert list(corners(decode(saved(page, "TIFF", compression="group4")))[:, 0]) == [
        0,
        255,
        255,
        255,
    ]


@pytest.mark.parametrize("side", [64, 2600])
@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize(
    ("kind", "mode"),
    [("PNG", "RGBA"), ("PNG", "LA"), ("TIFF", "RGBA"), ("WEBP", "RGBA"), ("GIF", "RGBA")],
)
def test_lines_on_a_transparent_ground_stay_visible(decode, kind, mode, ink, side):
    drawing = Image.new("RGBA", (side, side // 4), (ink, ink, ink, 0))
    drawing.paste((ink, ink, ink, 255), (side // 8, 0, side * 3 // 8, side // 4))
    output = decode(saved(drawing.convert(mode), kind, method=0))
    line, ground = corners(output)[:2, 0]
    assert abs(line - ink) <= 3
    assert abs(ground - (255 if ink == 0 else 112)) <= 3
    assert tags(output, "flag") == ["transparent"]


def test_the_colour_of_invisible_pixels_does_not_show(decode):
    stripes = np.tile(np.array([[0, 0, 0, 255], [255, 0, 0, 0]], np.uint8), (800, 800, 1))
    output = decode(saved(Image.fromarray(stripes), "PNG"))
    assert np.abs(np.asarray(preview(output), int)[20:-20, 20:-20].mean((0, 1)) - 128).max() < 4


def test_an_alpha_channel_that_hides_nothing_is_not_flagged(decode):
    assert tags(decode(saved(quarters(1400).convert("RGBA"), "PNG")), "flag") == []
