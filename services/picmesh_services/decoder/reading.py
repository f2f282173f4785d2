"""Chooses a file's reader by its content, and says why a file cannot be read."""

import errno
import struct
import warnings
from importlib import import_module
from importlib.util import find_spec

import filetype
from PIL import Image, UnidentifiedImageError

from picmesh.errors import BadInput, needs_extra
from picmesh.metadata.signatures import HEAD_BYTES, identify
from picmesh_services.decoder.formats import EXTRAS, FORMATS
from picmesh_services.decoder.readers import jpeg, whole
from picmesh_services.decoder.readers.job import Decoded, Job

# `limits` takes the place of Pillow's guard, and damaged metadata is no news to the operator.
Image.MAX_IMAGE_PIXELS = None
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")


def read(job: Job) -> Decoded:
    """Raise `BadInput` with the cause if the file is no picture that can be read."""
    head = job.file.read(HEAD_BYTES)
    job.file.seek(0)
    name = identify(head)
    if name is None:
        raise BadInput(_not_a_picture(head))
    label = FORMATS[name].label
    if name in EXTRAS and not find_spec(EXTRAS[name]):
        raise BadInput(needs_extra(label, name))
    try:
        decoded = _read_as(name, job)
    except whole.PILLOW_ERRORS as error:
        # EINVAL is a seek to an offset that a damaged header made up.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise  # The drive failed, not the file, so another try may succeed.
        vague = isinstance(error, UnidentifiedImageError | IndexError | struct.error)
        detail = "its header makes no sense" if vague else str(error).strip() or "bad data"
        raise BadInput(f"the {label} file is damaged or of an unknown variant: {detail}") from error
    if job.page >= decoded.pages:
        raise BadInput(f"the file has no page {job.page + 1}")
    return decoded


def _read_as(name: str, job: Job) -> Decoded:
    # Each codec library is loaded with the first file that needs it. Most libraries are JPEG.
    match name:
        case "jpeg":
            return jpeg.read(job)
        case "gif" | "webp" | "bmp" | "avif":
            return whole.read(job, name)
        case _:
            reader = import_module(f"picmesh_services.decoder.readers.{name}")
            decoded: Decoded = reader.read(job)
            return decoded


def _not_a_picture(head: bytes) -> str:
    if not head:
        return "the file is empty"
    if not any(head):
        return "the file starts with only zeros, as a copy that failed does"
    if kind := filetype.guess(head):
        return f"not a picture in a supported format: its content looks like {kind.mime}"
    return "not a picture: it does not start as any supported format does"
