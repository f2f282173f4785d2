"""Pictures and texts to vectors, prepared as the model's publisher prepares them."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picmesh.cache import Report, built_once
from picmesh.errors import Unavailable
from picmesh.inference import CPU
from picmesh.plugin import Context
from picmesh.regions import Floats, Labels
from picmesh_services.embedder.model import (
    LAYOUT,
    REGION_PROJECTION,
    REVISIONS,
    SHA256,
    SIDE,
    WEIGHTS,
    Precision,
)
from picmesh_services.embedder.regions import Tokens, region_vectors
from picmesh_services.embedder.runtime import Tower
from picmesh_services.embedder.vocabulary import Vocabulary


def prepare(precision: Precision, context: Context) -> Path:
    """The folder that the encoders load from. Only the first call needs the publisher's files."""
    name = f"{SHA256[WEIGHTS][:12]}-{precision}-{REVISIONS[precision]}.{LAYOUT}"
    folder = context.cache / "embedder" / name
    try:
        return built_once(folder, partial(_build, precision, context), context.report)
    except OSError as error:
        raise Unavailable(
            f"Cannot prepare the encoder in {folder.parent}, which must be writable and have "
            f"about 1 GB free: {error}"
        ) from error


def _build(precision: Precision, context: Context, folder: Path, report: Report) -> None:
    # Imported here because onnx and the hub's client would slow down every later start.
    from picmesh_services.embedder.build import build

    build(folder, precision, context.models, report)


def squash(picture: Image.Image) -> NDArray[np.uint8]:
    """The whole picture as the model sees it, shape (SIDE, SIDE, 3)."""
    rgb = picture if picture.mode == "RGB" else picture.convert("RGB")
    return np.asarray(rgb.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


class ImageEncoder:
    def __init__(self, folder: Path, threads: int, provider: str = CPU) -> None:
        self._tower = Tower(folder / "image.onnx", threads, provider)
        self._projection = np.load(folder / REGION_PROJECTION, mmap_mode="r")

    def __call__(self, picture: Image.Image) -> NDArray[np.float32]:
        return self._tower(squash(picture))

    def with_regions(self, picture: Image.Image, labels: Labels) -> tuple[Floats, Floats]:
        """The same vector, and from the same pass one for each region, shape (regions, WIDTH)."""
        vector, *last = self._tower.run(squash(picture), Tokens._fields)
        return vector, region_vectors(Tokens(*last), labels, self._projection)


class TextEncoder:
    def __init__(self, folder: Path, threads: int, provider: str = CPU) -> None:
        self.vocabulary = Vocabulary(folder)
        self._tower = Tower(folder / "text.onnx", threads, provider)

    def __call__(self, text: str) -> NDArray[np.float32]:
        return self._tower(self.vocabulary.rows(self.vocabulary.sequence(text)))
