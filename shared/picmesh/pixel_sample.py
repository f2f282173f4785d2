"""Samples of a picture's pixels, between their wire form and numpy."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picmesh.v1.sample_pb2 import PixelSample

Tiles = NDArray[np.uint8]
"""Shape (rows, columns, tile height, tile width, 3), in RGB."""

TILE_SIDE = 12
TILES_A_SIDE = 12


def take_tiles(picture: Image.Image) -> Tiles:
    """Tiles spread evenly over an RGB picture, from edge to edge. No pixel is taken twice."""
    rows, columns = _positions(picture.height), _positions(picture.width)
    return np.asarray(picture)[rows[:, None, :, None], columns[None, :, None, :]]


def _positions(length: int) -> NDArray[np.intp]:
    """The pixels that the tiles cover along one side, shape (tiles, tile side)."""
    side = min(TILE_SIDE, length)
    starts = np.linspace(0, length - side, min(TILES_A_SIDE, length // side), dtype=np.intp)
    return starts[:, None] + np.arange(side)


def pack_tiles(tiles: Tiles) -> PixelSample:
    rows, columns, height, width, _ = tiles.shape
    mosaic = Image.fromarray(tiles.swapaxes(1, 2).reshape(rows * height, columns * width, 3))
    png = io.BytesIO()
    mosaic.save(png, "PNG", compress_level=3)
    return PixelSample(mosaic=png.getvalue(), tile_width=width, tile_height=height)


def unpack_tiles(sample: PixelSample) -> Tiles:
    mosaic = np.asarray(Image.open(io.BytesIO(sample.mosaic), formats=["PNG"]))
    height, width = sample.tile_height, sample.tile_width
    return mosaic.reshape(len(mosaic) // height, height, -1, width, 3).swapaxes(1, 2)
