"""Lines of writing, by RapidOCR and the PP-OCR models that come in its package."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rapidocr
from numpy.typing import NDArray
from PIL import Image

from picmesh.inference import open_session

LEAST_CONFIDENCE = 0.85
MAX_LINES = 200

_MODELS = Path(rapidocr.__file__).with_name("models")
_DETECTOR, _RECOGNISER = _MODELS / "PP-OCRv6_det_small.onnx", _MODELS / "PP-OCRv6_rec_small.onnx"
_STRIDE = 32
_GLANCE_PIXELS = 288 * 224
_LIKELY = 0.3  # the detector's probability that a pixel is writing
_LEAST_PIXELS, _MOST_ENLARGEMENT = 480 * 320, 3


class Line(NamedTuple):
    text: str
    box: list[float]
    """`[x, y, width, height]`, as fractions of the picture."""


class Reader:
    """Takes RGB pictures. Finding writing costs by the pixel, and reading it by the letter."""

    def __init__(self, threads: int) -> None:
        self._detector = open_session(_DETECTOR, threads)
        self._engine = rapidocr.RapidOCR(
            params={
                "Global.log_level": "error",  # it warns of every picture without writing
                "Global.use_cls": False,  # previews are upright
                "Global.text_score": LEAST_CONFIDENCE,
                # Its own sizing enlarges a thin strip until memory runs out.
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Det.limit_side_len": _STRIDE,
                "Det.max_candidates": MAX_LINES,
                # With the files named, it never turns to its makers' download site.
                "Det.model_path": str(_DETECTOR),
                "Rec.model_path": str(_RECOGNISER),
                # A batch is padded to its longest line, which on a CPU only adds work.
                "Rec.rec_batch_num": 1,
                "Rec.rec_img_shape": [3, 48, 96],
                "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            }
        )

    def sees_writing(self, picture: Image.Image) -> bool:
        """A glance, at a fifth of the cost of searching a preview in full."""
        pixels, _ = _fitted(picture, min(1, _scale_to(_GLANCE_PIXELS, picture)))
        values = pixels.transpose(2, 0, 1)[np.newaxis].astype(np.float32) / 127.5 - 1
        return bool(self._detector.run(None, {"x": values})[0].max() >= _LIKELY)

    def lines(self, picture: Image.Image) -> list[Line]:
        """From top to bottom."""
        scale = min(max(1, _scale_to(_LEAST_PIXELS, picture)), _MOST_ENLARGEMENT)
        pixels, size = _fitted(picture, scale)
        found: Any = self._engine(pixels)
        if not len(found):
            return []
        corners = np.clip(np.asarray(found.boxes, float) / size, 0, 1)
        boxes = np.hstack([corners.min(axis=1), np.ptp(corners, axis=1)]).round(3).tolist()
        lines = map(Line, map(str.strip, found.txts), boxes)
        # A lone letter is mostly a window, a wheel or a pole.
        return [line for line in lines if sum(map(str.isalnum, line.text)) > 1]


def _scale_to(pixels: int, picture: Image.Image) -> float:
    return math.sqrt(pixels / (picture.width * picture.height))


def _fitted(picture: Image.Image, scale: float) -> tuple[NDArray[np.uint8], tuple[int, int]]:
    """BGR pixels at `scale`, padded to the detector's stride, and their size without padding."""
    width, height = (max(1, round(side * scale)) for side in picture.size)
    pixels = np.asarray(picture.resize((width, height), Image.Resampling.BICUBIC))[..., ::-1]
    padding = [(0, -height % _STRIDE), (0, -width % _STRIDE), (0, 0)]
    return np.pad(pixels, padding, "edge"), (width, height)
