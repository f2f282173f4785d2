"""Faces by YuNet (Wu, Peng and Yu, 2023), a small network that sees faces of 10 to 300 pixels.

The cost of a look goes with its pixels. So one look at a modest size proposes, and others are taken
only where they can tell something new.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from picmesh_services.face_finder.faces import Face, distinct
from picmesh_services.face_finder.pixels import Pixels, resized

Network = Callable[[NDArray[np.float32]], Mapping[str, NDArray[np.float32]]]
"""From BGR values of 0 to 255, shape (1, 3, height, width), to YuNet's outputs by name."""

STRIDES = (8, 16, 32)

POSSIBLE, ACCEPTED, CERTAIN = 0.45, 0.65, 0.85
"""Scores. Between the first and the last, a face gets a second look."""
ACCEPTED_IF_LARGE = 0.8
"""For a face of a third of the picture. One so plain that still leaves doubt is mostly a dog's."""

_FIRST_PIXELS = 416 * 320
_MOST_ENLARGEMENT = 2
_DISTANT_SIDE, _DISTANT_MARGIN = 64, 32
_CLOSE_SIDE, _CLOSE_FACE = 96, 48
_MOST_SECOND_LOOKS = 8
_TINY_FACE = 18  # pixels. Where some faces are this small, smaller ones have been missed.


def find_faces(network: Network, pixels: Pixels) -> list[Face]:
    height, width, _ = pixels.shape
    scale = min(math.sqrt(_FIRST_PIXELS / (width * height)), _MOST_ENLARGEMENT)
    found = _look(network, pixels, scale)
    is_crowd = sum(face.height * scale < _TINY_FACE for face in found) > 2
    if is_crowd and scale < 1:
        found = _look(network, pixels, 1)
    found = distinct([*found, *_look_from_afar(network, pixels)])
    doubtful = [face for face in found if face.score < CERTAIN][:_MOST_SECOND_LOOKS]
    judged = (_look_again(network, pixels, face) if face in doubtful else face for face in found)
    large = min(width, height) / 3
    return [f for f in judged if f.score >= (ACCEPTED_IF_LARGE if f.height > large else ACCEPTED)]


def decode(outputs: Mapping[str, NDArray[np.float32]], width: int) -> Iterator[Face]:
    """The possible faces in the outputs for an input of `width` pixels, many boxes for each.

    At each stride, each cell of a grid gives two probabilities, the offset of a box's centre in
    cells, and the logarithm of its size in cells.
    """
    for stride in STRIDES:
        scores = np.sqrt(outputs[f"cls_{stride}"] * outputs[f"obj_{stride}"]).ravel()
        if not (cells := np.flatnonzero(scores >= POSSIBLE)).size:
            continue
        boxes = outputs[f"bbox_{stride}"][0, cells]
        rows, columns = np.divmod(cells, width // stride)
        sizes = np.exp(boxes[:, 2:]) * stride
        corners = (np.column_stack([columns, rows]) + boxes[:, :2]) * stride - sizes / 2
        yield from map(Face._make, np.column_stack([corners, sizes, scores[cells]]).tolist())


def _look(network: Network, pixels: Pixels, scale: float) -> list[Face]:
    """The possible faces that are seen at `scale`, placed in `pixels`."""
    scaled = resized(pixels, scale)
    height, width, _ = scaled.shape
    rows, columns = (side + -side % STRIDES[-1] for side in (height, width))
    values = np.zeros((1, 3, rows, columns), np.float32)
    values[0, :, :height, :width] = scaled.transpose(2, 0, 1)[::-1]
    return [face.moved(1 / scale) for face in distinct(decode(network(values), columns))]


def _look_from_afar(network: Network, pixels: Pixels) -> list[Face]:
    """For a face that fills the frame, which is too large and has nothing around it."""
    scale = _DISTANT_SIDE / max(pixels.shape[:2])
    small = resized(pixels, scale)
    faces = _look(network, np.pad(small, [(_DISTANT_MARGIN,) * 2] * 2 + [(0, 0)]), 1)
    margin, least = -_DISTANT_MARGIN / scale, 0.6 * min(small.shape[:2])
    return [face.moved(1 / scale, margin, margin) for face in faces if face.height > least]


def _look_again(network: Network, pixels: Pixels, face: Face) -> Face:
    """`face`, with its score averaged with that of a close, mirrored view.

    A true face is a face from any view, while most false ones are accidents of one scale.
    """
    side = max(2, round(face.height * _CLOSE_SIDE / _CLOSE_FACE))
    left, top = round(face.x + (face.width - side) / 2), round(face.y + (face.height - side) / 2)
    mirror = np.array([[-1, 0, left + side - 1], [0, 1, -top]], float)
    view = cast(Pixels, cv2.warpAffine(pixels, mirror, (side, side), flags=cv2.INTER_NEAREST))
    # It is in the middle of the view, so the mirror leaves it where it was.
    seen = (other.moved(1, left, top) for other in _look(network, view, _CLOSE_SIDE / side))
    again = max((other.score for other in seen if other.overlap(face) > 0.5), default=0)
    return face._replace(score=(face.score + again) / 2)
