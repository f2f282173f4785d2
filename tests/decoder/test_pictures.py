"""Formats, sizes, orientations, frames and pages."""

import subprocess
import sys

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from picmesh.errors import BadInput
from picmesh_services.decoder import formats
from picmesh_services.decoder.geometry import preview_size
from picmesh_services.decoder.plugin import DecoderPlugin
from picmesh_services.decoder.readers.jxl import declared_size
from tests.decoder import files
from tests.decoder.files import corners, is_upright, preview, quarters, saved, tags


def jxl(image):
    return imagecodecs.jpegxl_encode(np.asarray(image), effort=1)


@pytest.mark.parametrize("size", [(96, 64), (1301, 867)])
@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("jpeg", saved),
        ("jpeg", lambda image: saved(image, progressive=True)),
        ("jpeg", lambda image: saved(image, keep_rgb=True)),
        ("jpeg", lambda image: saved(image, "MPO", save_all=True, append_images=[quarters()])),
        ("png", lambda image: saved(image, "PNG")),
        ("gif", lambda image: saved(image, "GIF")),
        ("webp", lambda image: saved(image, "WEBP", method=0)),
        ("bmp", lambda image: saved(image, "BMP")),
        ("tiff", lambda image: saved(image, "TIFF", compression="tiff_lzw")),
        ("tiff", lambda image: saved(image, "TIFF", compression="zstd")),
        ("tiff", lambda image: saved(image, "TIFF", big_tiff=True)),
        ("tiff", lambda image: files.tiff((image, {"compression": "jpeg", "tile": (64, 64)}))),
        ("avif", lambda image: saved(image, "AVIF", speed=10, max_threads=1)),
        ("heic", lambda image: saved(image, "HEIF", enc_params={"preset": "ultrafast"})),
        ("jpeg2000", lambda image: saved(image, "JPEG2000")),
        ("jpeg2000", lambda image: saved(image, "JPEG2000", no_jp2=True, num_resolutions=1)),
        ("jxl", jxl),
        ("jxl", lambda image: imagecodecs.jpegxl_encode_jpeg(saved(image))),
    ],
)
def test_each_format_is_known_by_its_content(decode, name, write, size):
    output = decode(write(quarters(*size)))
    assert (output.picture.width, output.picture.height) == size
    assert (output.numbers["width"], output.numbers["height"]) == size
    assert tags(output, "type") == [name]
    assert tags(output, "orientation") == ["landscape"]
    assert tags(output, "flag") == []
    assert output.picture.media_type == formats.FORMATS[name].media_type
    assert output.picture.parts == 1
    assert preview(output).size == (size if size[0] < 640 else (640, 427))
    assert is_upright(output)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "zstd", "AVIF", "HEIF", "DNG"])
def test_an_orientation_is_applied_once(decode, kind, orientation):
    size = (600, 400) if kind == "DNG" else (96, 64)
    stored, exif = files.as_stored(quarters(*size), orientation), files.exif({274: orientation})
    if kind == "DNG":
        content = files.dng(stored, orientation, sensor=(stored.height, stored.width))
    elif kind == "zstd":
        content = saved(stored, "TIFF", exif=exif, compression=kind)
    else:
        content = saved(stored, kind, exif=exif)
    output = decode(content)
    assert (output.picture.width, output.picture.height) == preview(output).size == size
    assert is_upright(output)


def test_xmp_orientation_counts_only_without_exif(decode):
    packet = files.xmp("<tiff:Orientation>6</tiff:Orientation>")
    assert is_upright(decode(saved(files.as_stored(quarters(), 6), xmp=packet)))
    assert is_upright(decode(saved(quarters(), xmp=packet, exif=files.exif({274: 1}))))


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        ((100, 50), (100, 50)),
        ((6400, 4800), (640, 480)),
        ((4000, 1000), (640, 160)),
        ((6000, 1000), (960, 160)),
        ((800, 36_000), (95, 4293)),
        ((200_000, 1), (65_500, 1)),
    ],
)
def test_preview_size(size, expected):
    assert preview_size(size, 640) == expected


def test_a_camera_jpeg_is_decoded_at_an_eighth_unless_more_is_asked_for(decode):
    content = saved(quarters(4000, 3000))
    assert preview(decode(content)).size == (500, 375)
    assert preview(decode(content, side=2048)).size == (2048, 1536)


def test_jpeg_2000_whose_size_does_not_halve_evenly(decode):
    output = decode(saved(quarters(1001, 777), "JPEG2000"), side=100)
    assert preview(output).size == (100, 78)
    assert is_upright(output)


@pytest.mark.parametrize("size", [(8, 8), (96, 64), (300, 7), (9, 9000), (1280, 720)])
def test_the_size_of_a_jpeg_xl_is_known_before_it_is_decoded(size):
    assert declared_size(jxl(quarters(*size)).partition(b"\xff\x0a")[2][:12]) == size


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"size": 900}])
def test_a_preview_carries_no_metadata(decode, options):
    image = quarters(options.get("size", 96))
    secrets = {"exif": files.exif({270: "secret"}), "xmp": b"secret", "comment": "secret"}
    output = decode(saved(image, **secrets, **options) + b"secret")
    assert b"secret" not in output.picture.preview


def test_a_small_jpeg_loses_nothing(decode, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (224, 224, 3), np.uint8)
    Image.fromarray(noise).save(path := tmp_path / "a.jpg", comment="dropped")
    assert np.array_equal(preview(decode(path.read_bytes())), Image.open(path))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("missing", [2, 40])
def test_a_jpeg_without_its_end_is_flagged(decode, progressive, missing):
    output = decode(saved(quarters(400, 300), progressive=progressive)[:-missing])
    assert tags(output, "flag") == ["truncated"]
    assert is_upright(output)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_shows_its_first_frame_that_is_not_blank(decode, kind):
    later = [quarters(), quarters().rotate(180)]
    output = decode(saved(Image.new("RGB", (96, 64)), kind, save_all=True, append_images=later))
    assert is_upright(output)
    assert tags(output, "flag") == ["animated"]
    assert (output.facts["frames"], output.picture.parts) == (3, 1)


def test_an_animation_that_is_cut_short_shows_its_start(decode):
    later = [Image.effect_noise((96, 64), 80)]
    assert is_upright(decode(saved(quarters(), "GIF", save_all=True, append_images=later)[:-900]))


def test_each_page_of_a_tiff_but_no_thumbnail(decode):
    thumbnail = (quarters(24, 16), {"subfiletype": 1})
    content = files.tiff(quarters(), thumbnail, np.full((50, 30), 99, np.uint8), thumbnail)
    first, second = decode(content), decode(content, page=1)
    assert first.picture.parts == second.picture.parts == 2
    assert is_upright(first)
    assert (second.picture.width, second.picture.height) == (30, 50)
    assert (corners(second) == 99).all()
    with pytest.raises(BadInput, match="no page 3"):
        decode(content, page=2)


def test_the_levels_of_an_unmarked_pyramid_are_one_page(decode):
    levels = [(quarters(128 // step, 96 // step), {"tile": (16, 16)}) for step in (1, 2, 4)]
    assert decode(files.tiff(*levels)).picture.parts == 1


def test_a_raw_has_its_sensors_size_and_its_previews_pixels(decode):
    output = decode(files.dng(quarters(600, 400)))
    assert tags(output, "type") == ["raw"]
    assert (output.picture.width, output.picture.height) == (1200, 800)
    assert is_upright(output)
    assert files.words(output) == [("exif", "camera", "Acme One")]


def test_a_raw_whose_preview_is_already_upright_is_not_turned_again(decode):
    output = decode(files.dng(quarters(400, 600), orientation=6))
    assert (output.picture.width, output.picture.height) == (800, 1200)
    assert is_upright(output)


def test_a_raw_has_the_shape_of_its_cropped_preview(decode):
    output = decode(files.dng(quarters(400, 400)))
    assert (output.picture.width, output.picture.height) == (800, 800)


@pytest.mark.parametrize("embedded", [None, quarters(96, 64)])
def test_a_raw_without_a_usable_preview_is_developed(decode, embedded):
    output = decode(files.dng(embedded, orientation=8))
    assert preview(output).size == (400, 600)
    assert np.ptp(corners(output), axis=0).max() < 5


def test_a_tiff_from_a_camera_is_not_taken_for_a_raw(decode):
    first = (quarters(), {"subifds": 1, "extratags": [(271, "s", 0, "NIKON")]})
    assert tags(decode(files.tiff(first, (quarters(48, 32), {"subfiletype": 1}))), "type") == [
        "tiff"
    ]


def test_installing_an_extra_changes_the_version(monkeypatch):
    installed = DecoderPlugin().describe().version
    monkeypatch.setitem(formats.EXTRAS, "heic", "not_installed")
    assert DecoderPlugin().describe().version != installed


def test_describing_the_decoder_and_listing_a_folder_load_no_pixel_library():
    script = """
import sys
import picmesh_gateway.ingest.sidecars
from picmesh_services.decoder.plugin import DecoderPlugin
DecoderPlugin().describe()
print(*{"PIL", "numpy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
