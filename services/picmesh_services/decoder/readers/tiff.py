"""TIFF: its pages, and the camera RAW files that pass for it."""

import math
from itertools import islice

from PIL import Image
from PIL.ExifTags import Base

from picmesh.errors import BadInput, TooLarge
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.embedded.ifd import Directory, directories
from picmesh_services.decoder.geometry import Size, upright_size
from picmesh_services.decoder.limits import MAX_PAGES
from picmesh_services.decoder.readers import raw, streaming, whole
from picmesh_services.decoder.readers.job import Decoded, Job

_REDUCED_OR_MASK = 0b101
_COLOUR_FILTER_ARRAY = 32803
_UNCOMPRESSED = 1
_OLD_JPEG, _LZMA, _ZSTANDARD = 6, 34925, 50000
_CIELAB = 8
# Room for a thumbnail or a few levels of a pyramid with each page.
_MAX_DIRECTORIES = 4 * MAX_PAGES


def read(job: Job) -> Decoded:
    chain = list(islice(directories(job.file), _MAX_DIRECTORIES + 1))
    if not chain:
        raise ValueError("its table of tags is missing")
    if _may_be_raw(chain[0]) and (decoded := raw.read_if_raw(job)):
        return decoded
    pages = _pages(chain)
    if len(pages) > MAX_PAGES or len(chain) > _MAX_DIRECTORIES:
        raise TooLarge(f"the TIFF file is over the limit of {MAX_PAGES:,} pages")
    if job.page >= len(pages):
        raise BadInput(f"the file has no page {job.page + 1}")

    index = pages[job.page]
    page, blocks = chain[index], Blocks()
    blocks.add_directory(page)
    if index:  # What describes the whole document is written with its first page.
        blocks.add_directory(chain[0])
    size, orientation = _size(page), page.integer(Base.Orientation, 1)
    if min(size) < 1:
        raise ValueError("it does not give its size")
    if not 1 <= orientation <= 8:
        orientation = 1

    if _needs_pillow(page):
        image = Image.open(job.file, formats=["TIFF"])
        image.seek(index)
        pixels, profile = whole.pixels(job, image, "tiff"), page.raw(Base.InterColorProfile)
        size, orientation = upright_size(size, orientation), 1  # Pillow has turned it.
    else:
        with job.admit(size, _held_bytes(job, page)):
            pixels, profile = streaming.pixels(
                job, "tiffload_source", page=index, fail_on="error", unlimited=True
            )
    return Decoded(
        format="tiff",
        pixels=pixels,
        size=size,
        orientation=orientation,
        profile=profile,
        bits=page.integer(Base.BitsPerSample, 1),
        depth=page.integer(Base.BitsPerSample, 1) * page.integer(Base.SamplesPerPixel, 1),
        pages=len(pages),
        blocks=blocks,
    )


def _may_be_raw(first: Directory) -> bool:
    return (
        Base.DNGVersion in first
        or first.integer(Base.PhotometricInterpretation) == _COLOUR_FILTER_ARRAY
        or (Base.Make in first and Base.SubIFDs in first)
    )


def _needs_pillow(page: Directory) -> bool:
    """The wheel of libvips is built without these compressions, and fails on 8-bit Lab."""
    return page.integer(Base.Compression) in (_OLD_JPEG, _LZMA, _ZSTANDARD) or (
        page.integer(Base.PhotometricInterpretation) == _CIELAB
        and page.integer(Base.BitsPerSample) == 8
    )


def _pages(chain: list[Directory]) -> list[int]:
    """Which directories are pages, rather than thumbnails, masks or the levels of a pyramid."""
    pages: list[int] = []
    for index, directory in enumerate(chain):
        marked = (
            directory.integer(Base.NewSubfileType) & _REDUCED_OR_MASK
            or directory.integer(Base.SubfileType) == 2
        )
        if not marked and not (pages and _is_level(directory, chain[pages[-1]])):
            pages.append(index)
    return pages or [0]


def _is_level(directory: Directory, page: Directory) -> bool:
    """Some programs leave a pyramid unmarked. It is tiled, and each level has the page's shape."""
    (width, height), (full_width, full_height) = _size(directory), _size(page)
    return (
        Base.TileWidth in page
        and 2 * width <= full_width + 1
        and abs(width * full_height - height * full_width) <= full_width + full_height
    )


def _size(directory: Directory) -> Size:
    return directory.integer(Base.ImageWidth), directory.integer(Base.ImageLength)


def _held_bytes(job: Job, page: Directory) -> float:
    """What is in memory at once. A page may be one compressed strip, which is read whole."""
    width, height = size = _size(page)
    bands = 3 if Base.ColorMap in page else page.integer(Base.SamplesPerPixel, 1)
    pixel = bands * math.ceil(page.integer(Base.BitsPerSample, 1) / 8)
    held = streaming.window_bytes(job, size, pixel)
    if Base.TileWidth in page:
        across = max(width, page.integer(Base.TileWidth))
        return held + 2 * across * page.integer(Base.TileLength) * pixel
    if page.integer(Base.Compression, _UNCOMPRESSED) != _UNCOMPRESSED:
        held += min(job.length(), max(page.numbers(Base.StripByteCounts), default=0))
    if page.integer(Base.PlanarConfiguration) == 2 or Base.YCbCrSubSampling in page:
        # These cannot be decoded a row at a time.
        held += 2 * min(height, page.integer(Base.RowsPerStrip, height)) * width * pixel
    return held
