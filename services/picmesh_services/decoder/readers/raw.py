"""Camera RAW, by the preview that the camera put in it. LibRaw finds that."""

import io
import math
import re
from dataclasses import replace
from typing import BinaryIO

import rawpy

from picmesh.errors import BadInput
from picmesh_services.decoder.colour import from_samples
from picmesh_services.decoder.embedded.blocks import Blocks
from picmesh_services.decoder.embedded.exif import Exif
from picmesh_services.decoder.embedded.ifd import Directory, Tiff, directories
from picmesh_services.decoder.geometry import Size
from picmesh_services.decoder.readers import jpeg
from picmesh_services.decoder.readers.job import Decoded, Job

# EXIF's orientation for each value of LibRaw's `flip`.
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)
_LEAST_PREVIEW_SIDE = 320
_DEVELOPING_BYTES_PER_PIXEL = 6
_CR3_METADATA_BYTES = 2**20
_XMP_PACKET = re.compile(rb"<x:xmpmeta.*?</x:xmpmeta>", re.DOTALL)


def read(job: Job) -> Decoded:
    if decoded := read_if_raw(job):
        return decoded
    raise BadInput("the camera RAW file is damaged, or from a camera that LibRaw does not know")


def read_if_raw(job: Job) -> Decoded | None:
    """None if LibRaw does not take the file for a RAW."""
    # LibRaw is handed the whole file, since it can open only names that are UTF-8.
    with job.admit((1, 1), job.length()), rawpy.RawPy() as raw:
        job.file.seek(0)
        try:
            raw.open_buffer(job.file)
        except rawpy.LibRawError:
            return None
        sizes = raw.sizes
        sensor = (sizes.crop_width or sizes.width, sizes.crop_height or sizes.height)
        try:
            preview = _embedded(job, raw, sensor) or _developed(job, raw, sensor)
        except rawpy.LibRawError as error:
            raise BadInput(
                "the camera RAW file has no usable preview, and its sensor data is damaged or "
                "compressed in a way that LibRaw does not know"
            ) from error

    orientation = _ORIENTATIONS[sizes.flip & 7]
    if orientation >= 5 and (preview.size[0] < preview.size[1]) != (sensor[0] < sensor[1]):
        sensor, orientation = (sensor[1], sensor[0]), 1  # The preview was stored upright.
    return replace(
        preview,
        format="raw",
        size=_cropped_like(sensor, preview.size),
        orientation=orientation,
        bits=None,
        depth=None,
        blocks=blocks_of(job.file, preview.blocks),
    )


def _embedded(job: Job, raw: rawpy.RawPy, sensor: Size) -> Decoded | None:
    try:
        thumbnail = raw.extract_thumb()
        if isinstance(thumbnail.data, bytes):
            preview = jpeg.read(replace(job, file=io.BytesIO(thumbnail.data)), reuse=False)
        else:
            image = from_samples(thumbnail.data)
            pixels = job.reduced(image, image.size)
            preview = Decoded(format="raw", pixels=pixels, size=image.size)
    except (rawpy.LibRawError, BadInput, OSError, SyntaxError):
        return None
    return preview if max(preview.size) >= min(_LEAST_PREVIEW_SIDE, max(sensor) // 2) else None


def _developed(job: Job, raw: rawpy.RawPy, sensor: Size) -> Decoded:
    with job.admit(sensor, math.prod(sensor) * _DEVELOPING_BYTES_PER_PIXEL):
        image = from_samples(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))
    return Decoded(format="raw", pixels=job.reduced(image, image.size), size=image.size)


def _cropped_like(sensor: Size, preview: Size) -> Size:
    """A camera set to 16:9 crops only its preview. Size and boxes have to agree with that."""
    across, down = sensor[0] / preview[0], sensor[1] / preview[1]
    if math.isclose(across, down, rel_tol=0.02):
        return sensor
    return round(preview[0] * min(across, down)), round(preview[1] * min(across, down))


def blocks_of(file: BinaryIO, of_preview: Blocks) -> Blocks:
    """The RAW's own metadata, then the preview's, which is all that a Fujifilm file has."""
    blocks = Blocks()
    if first := next(directories(file), None):
        blocks.add_directory(first)
    else:
        file.seek(0)
        head = file.read(_CR3_METADATA_BYTES)
        blocks.exif.append(Exif(*(_canon_box(head, box) for box in (b"CMT1", b"CMT2", b"CMT4"))))
        blocks.xmp += _XMP_PACKET.findall(head)[:1]
    blocks.exif += of_preview.exif
    blocks.xmp += of_preview.xmp
    blocks.iptc += of_preview.iptc
    return blocks


def _canon_box(head: bytes, name: bytes) -> Directory:
    """A CR3 keeps each of EXIF's directories as a small TIFF in a box of its own."""
    file = io.BytesIO(head.partition(name)[2])
    return next(directories(file), None) or Directory(Tiff(file, "<", big=False), 0)
