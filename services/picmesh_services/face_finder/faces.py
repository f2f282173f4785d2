"""What both detectors give, and what follows from it."""

from collections.abc import Iterable
from typing import NamedTuple


class Face(NamedTuple):
    """From forehead to chin, in pixels from the top left. It may reach past the picture's edge."""

    x: float
    y: float
    width: float
    height: float
    score: float = 1

    def moved(self, scale: float, x: float = 0, y: float = 0) -> "Face":
        """In a picture that is `scale` times as large, and in which this one begins at `x`, `y`."""
        box = (x + self.x * scale, y + self.y * scale, self.width * scale, self.height * scale)
        return Face(*box, self.score)

    def overlap(self, other: "Face") -> float:
        """The share of the smaller box that lies in the larger."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        smaller = min(self.width * self.height, other.width * other.height)
        return max(width, 0) * max(height, 0) / smaller

    def fractions(self, size: tuple[int, int]) -> list[float]:
        """`[x, y, width, height]` of the part within a picture of `size`, from 0 to 1."""
        left, right = (min(max(x / size[0], 0), 1) for x in (self.x, self.x + self.width))
        top, bottom = (min(max(y / size[1], 0), 1) for y in (self.y, self.y + self.height))
        return [round(value, 3) for value in (left, top, right - left, bottom - top)]


_SAME_FACE = 0.5


def distinct(faces: Iterable[Face]) -> list[Face]:
    """Non-maximum suppression: of the boxes on one face, the surest."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.score):
        if all(face.overlap(surer) < _SAME_FACE for surer in kept):
            kept.append(face)
    return kept


def portrait_scale(top: float, height: float) -> str | None:
    """For a face at `top` and of `height`, both as shares of the picture's height.

    A standing adult measures about nine faces from forehead to feet, and four to the waist. So the
    room under the face says how much of the body can be in the picture.
    """
    room = (1 - top) / height
    if height >= 0.3:
        return "close-up"
    if height >= 0.1 and room < 7:
        return "half-body"
    # Any smaller, and it is a figure in a scene.
    return "full-body" if height >= 0.04 and room >= 7 else None
