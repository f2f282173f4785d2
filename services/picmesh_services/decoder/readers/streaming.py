"""Pixels through libvips, which reduces a PNG or TIFF as it reads it and never holds it whole."""

import logging
import math
import os
from typing import Any

import pyvips
from PIL import Image

from picmesh_services.decoder.colour import from_samples
from picmesh_services.decoder.geometry import Size
from picmesh_services.decoder.readers.job import Job

# The host runs one decoder for each core, and no file is read twice.
pyvips.concurrency_set(1)
pyvips.cache_set_max(0)
logging.getLogger("pyvips").setLevel(logging.ERROR)


_ROWS_HELD = 56
"""How many of the preview's rows libvips keeps the original pixels for, as measured."""


def window_bytes(job: Job, size: Size, pixel_bytes: float) -> float:
    """About how much of a picture is in memory while it streams by."""
    return math.prod(size) * pixel_bytes * min(1, _ROWS_HELD / job.target(size)[1])


def pixels(job: Job, loader: str, **options: Any) -> tuple[Image.Image, bytes]:
    """The picture at the preview's size, and its ICC profile. Raises `OSError` if it is damaged."""
    # Python's own `seek` may only move within its buffer.
    os.lseek(job.file.fileno(), 0, os.SEEK_SET)
    try:
        # By descriptor, because libvips reads options from a name's brackets and wants UTF-8.
        source = pyvips.Source.new_from_descriptor(job.file.fileno())
        image = pyvips.Operation.call(loader, source, access="sequential", **options)
        profile = image.get("icc-profile-data") if image.get_typeof("icc-profile-data") else b""
        if image.interpretation in ("lab", "labs"):
            image, profile = image.colourspace("srgb"), b""
        samples = _reduce(image, job).numpy()
    except pyvips.Error as error:
        raise OSError(error.detail.strip().partition("\n")[0].rpartition(": ")[2]) from error
    return from_samples(samples, cmyk=image.interpretation == "cmyk"), profile


def display_p3() -> bytes:
    return bytes(pyvips.Operation.call("profile_load", "p3"))


def _reduce(image: pyvips.Image, job: Job) -> pyvips.Image:
    width, height = job.target((image.width, image.height))
    if (width, height) == (image.width, image.height):
        return image

    def resize(large: pyvips.Image) -> pyvips.Image:
        kernel = "nearest" if job.verbatim else "cubic"
        return large.resize(width / large.width, vscale=height / large.height, kernel=kernel)

    if job.verbatim or not image.hasalpha():
        return resize(image)
    # Weighted by alpha, or the colour of invisible pixels would bleed into the visible ones. That
    # makes samples floats, so rows are shortened before `resize` gathers hundreds of them.
    narrow = image.premultiply().shrinkh(max(1, image.width // width // 2), ceil=True)
    return resize(narrow).unpremultiply().cast(image.format)
