"""What the page can draw, recognised by the shape of the facts, whichever service gave them.

Facts of any other name, or of these names but another shape, are listed as plain values.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from pydantic import BaseModel, TypeAdapter, ValidationError

_RASTER = 64  # cells a side, in finding where a name goes

Point = tuple[float, float]
Box = tuple[float, float, float, float]
"""x, y, width and height, as fractions of the picture."""


class Thing(BaseModel):
    name: str
    box: Box
    area: float | None = None
    place: str | list[str] = ""
    color: str = ""
    focus: bool = False
    outline: list[list[Point]] | list[Point] = []

    @property
    def polygons(self) -> list[Any]:
        is_one = self.outline and isinstance(self.outline[0], tuple)
        return [self.outline] if is_one else list(self.outline)

    @property
    def middle(self) -> Point:
        """Where its name goes: inside it, and off the picture's edges so that it is not cut."""
        x, y, width, height = self.box
        corners: list[Point] = max(self.polygons, key=len, default=[])
        x, y = _deepest(corners) if corners[2:] else (x + width / 2, y + height / 2)
        return min(max(x, 0.08), 0.92), min(max(y, 0.04), 0.96)

    @property
    def remarks(self) -> list[str]:
        places = [self.place] if isinstance(self.place, str) else self.place
        return list(filter(None, [f"{self.area:.0%}" if self.area else "", *places, self.color]))

    def __str__(self) -> str:
        return self.name


def _deepest(corners: list[Point]) -> Point:
    """The point of a polygon that is furthest from its edges. Its box's middle may lie outside."""
    mask = Image.new("L", (_RASTER, _RASTER))
    ImageDraw.Draw(mask).polygon([(_RASTER * x, _RASTER * y) for x, y in corners], fill=1)
    inside = np.asarray(mask, bool)
    while (eroded := _eroded(inside)).any():
        inside = eroded
    rows, columns = np.nonzero(inside)
    if not len(rows):
        return corners[0]
    return (columns[len(rows) // 2] + 0.5) / _RASTER, (rows[len(rows) // 2] + 0.5) / _RASTER


def _eroded(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    padded = np.pad(mask, 1)
    return mask & padded[:-2, 1:-1] & padded[2:, 1:-1] & padded[1:-1, :-2] & padded[1:-1, 2:]


class Concept(BaseModel):
    name: str
    score: float

    def __str__(self) -> str:
        return f"{self.name} ({self.score:.2f})"


_SHAPES: dict[str, TypeAdapter[Any]] = {
    "objects": TypeAdapter(list[Thing]),
    "boxes": TypeAdapter(list[Box]),
    "lines": TypeAdapter(list[Box]),  # but x1, y1, x2, y2
    "region": TypeAdapter(list[list[Point]]),
    "concepts": TypeAdapter(list[Concept]),
}


@dataclass
class Findings:
    """One service's facts."""

    shaped: dict[str, list[Any]] = field(default_factory=dict)
    plain: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, facts: Mapping[str, Any]) -> "Findings":
        findings = cls()
        for name, value in facts.items():
            try:
                findings.shaped[name] = _SHAPES[name].validate_python(value)
            except (KeyError, ValidationError):
                findings.plain[name] = value
        return findings


@dataclass(frozen=True)
class Layer:
    """An overlay that can be switched on."""

    key: str
    shape: str
    title: str
    figures: list[Any]


def layers(analysis: Mapping[str, Findings]) -> list[Layer]:
    found = []
    for service, findings in analysis.items():
        titles = {
            "objects": "Regions",
            "boxes": "Faces" if "faces" in findings.plain else f"Boxes of {service}",
            "lines": "Lines",
            "region": "Man-made",
        }
        found += [
            Layer(f"{service}.{shape}", shape, title, figures)
            for shape, title in titles.items()
            if (figures := findings.shaped.get(shape))
        ]
    return sorted(found, key=lambda layer: list(_SHAPES).index(layer.shape))


def suggested_keywords(analysis: Mapping[str, Findings], keywords: list[str]) -> list[Concept]:
    """The likeliest first, without those that the picture already has."""
    concepts = (c for findings in analysis.values() for c in findings.shaped.get("concepts", ()))
    best: dict[str, Concept] = {}
    for concept in sorted(concepts, key=lambda concept: -concept.score):
        best.setdefault(concept.name.casefold(), concept)
    present = {keyword.casefold() for keyword in keywords}
    return [concept for name, concept in best.items() if name not in present]
