"""Reading the preview that a task carries."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import Image

from picmesh.errors import BadInput


@contextmanager
def open_preview(preview: bytes) -> Iterator[Image.Image]:
    """Not yet decoded, so that `draft` can ask for a smaller size, which is faster.

    Take its pixels inside the block: damage is then reported as `BadInput`, and not tried again.
    """
    try:
        yield Image.open(BytesIO(preview), formats=["JPEG"])
    except (OSError, Image.DecompressionBombError) as error:
        raise BadInput(f"The preview is not a readable JPEG: {error}") from error
