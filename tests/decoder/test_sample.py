"""The lossless pixel sample, and colour depth."""

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from picmesh.pixel_sample import pack_tiles, take_tiles, unpack_tiles
from picmesh.v1.sample_pb2 import PixelSample
from tests.decoder import files
from tests.decoder.files import UPRIGHT, quarters, saved


def tiles_of(output):
    return unpack_tiles(PixelSample.FromString(output.details))


def speckled(width, height):
    """Four colours at random, so that any blending makes a fifth."""
    choice = np.random.default_rng(0).integers(4, size=(height, width))
    return Image.fromarray(np.array(UPRIGHT, np.uint8)[choice])


@pytest.mark.parametrize("size", [(200, 150), (1301, 700)])
@pytest.mark.parametrize(
    "write",
    [
        lambda image: saved(image, "PNG", compress_level=1),
        lambda image: saved(image.convert("RGBA"), "PNG", compress_level=1),
        lambda image: saved(image, "GIF"),
        lambda image: saved(image, "BMP"),
        lambda image: saved(image, "TIFF"),
    ],
)
def test_the_sample_has_only_the_originals_colours(decode, write, size):
    tiles = tiles_of(decode(write(speckled(*size)), details=True))
    assert tiles.shape == (12, 12, 12, 12, 3)
    assert set(map(tuple, tiles.reshape(-1, 3).tolist())) == set(UPRIGHT)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "JPEG2000"])
def test_the_sample_is_made_on_request_and_changes_nothing_else(decode, kind):
    content = saved(quarters(), kind)
    plain, detailed = decode(content), decode(content, details=True)
    assert not plain.details
    assert tiles_of(detailed)[0, 0, 0, 0].tolist() == pytest.approx(UPRIGHT[0], abs=3)
    detailed.ClearField("details")
    assert detailed == plain


@pytest.mark.parametrize("size", [(1, 1), (5, 300), (13, 25), (144, 144), (640, 480)])
def test_tiles_take_no_pixel_twice_and_survive_packing(size):
    serial = np.arange(size[0] * size[1], dtype="<u4").reshape(size[::-1])
    tiles = take_tiles(Image.fromarray(serial[..., None].view(np.uint8)[..., :3]))
    assert len(np.unique(tiles.reshape(-1, 3), axis=0)) == tiles.size // 3
    assert np.array_equal(unpack_tiles(pack_tiles(tiles)), tiles)


@pytest.mark.parametrize(
    ("write", "depth"),
    [
        (saved, 24),
        (lambda image: saved(image.convert("L")), 8),
        (lambda image: saved(image.convert("CMYK")), 32),
        (lambda image: saved(image, "GIF"), 8),
        (lambda image: saved(image, "GIF", save_all=True, append_images=[image.rotate(180)]), 8),
        (lambda image: saved(image.quantize(4), "PNG"), 2),
        (lambda image: saved(image.convert("RGBA"), "PNG"), 32),
        (lambda image: saved(image.convert("1"), "BMP"), 1),
        (lambda image: saved(image, "BMP"), 24),
        (lambda image: saved(image.convert("1"), "TIFF"), 1),
        (lambda image: files.tiff(np.asarray(image).astype(np.uint16) * 257), 48),
        (lambda image: saved(image, "WEBP"), 24),
        (lambda image: saved(image, "JPEG2000"), 24),
        (lambda image: imagecodecs.jpegxl_encode(np.asarray(image), effort=1), 24),
        (lambda image: files.dng(image.resize((600, 400))), None),
    ],
)
def test_depth_is_in_bits_a_pixel(decode, write, depth):
    assert decode(write(quarters())).numbers.get("depth") == depth
