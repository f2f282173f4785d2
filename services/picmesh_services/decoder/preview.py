"""The preview: an upright sRGB JPEG without metadata."""

import io
from typing import NamedTuple

from PIL import Image

from picmesh.fingerprints import fingerprint
from picmesh_services.decoder.colour import to_srgb
from picmesh_services.decoder.geometry import upright

USUAL_SIDE = 640

# The encoder sees 224 x 224 pixels. In a picture not much larger, it sees every artefact too.
_SMALL_PIXELS = 360 * 360


class Preview(NamedTuple):
    jpeg: bytes
    fingerprint: bytes

    @classmethod
    def of(cls, jpeg: bytes) -> "Preview":
        """Decodes `jpeg`, and so raises what Pillow does if it is damaged."""
        return cls(jpeg, fingerprint(jpeg))


def encode(image: Image.Image, profile: bytes, orientation: int) -> bytes:
    image = upright(to_srgb(image, profile), orientation)
    image.info = {}  # Pillow would copy the comment.
    small = image.width * image.height <= _SMALL_PIXELS
    jpeg = io.BytesIO()
    image.save(jpeg, "JPEG", quality=95 if small else 85, subsampling="4:4:4" if small else "4:2:0")
    return jpeg.getvalue()
