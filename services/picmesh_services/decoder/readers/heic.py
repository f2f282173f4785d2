"""HEIC, through libheif."""

from dataclasses import replace

from pillow_heif import options
from pillow_heif.as_plugin import HeifImageFile

from picmesh_services.decoder.readers import streaming, whole
from picmesh_services.decoder.readers.job import Decoded, Job

options.DECODE_THREADS = 1  # The host runs one decoder for each core.

_DISPLAY_P3 = 12
"""Its number in ITU-T H.273, by which a file may name its primaries in place of a profile."""


def read(job: Job) -> Decoded:
    image = HeifImageFile(job.file)  # type: ignore[no-untyped-call]
    primaries = image.info.get("nclx_profile", {}).get("color_primaries")
    # Further pictures in the file are a burst or other views of the first, not an animation.
    decoded = whole.decode(job, image, "heic", frames=1)
    if not decoded.profile and primaries == _DISPLAY_P3:
        decoded = replace(decoded, profile=streaming.display_p3())
    # libheif turns the picture as its container says. EXIF only repeats that.
    return replace(decoded, orientation=1)
