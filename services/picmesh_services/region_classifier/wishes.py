"""The values of `has:` and `focus:`, such as `car@large@red`, and the tags that they select."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from picmesh.errors import BadInput
from picmesh.regions import COLORS
from picmesh.v1.regions_pb2 import Finding
from picmesh.v1.service_pb2 import Tag
from picmesh_services.region_classifier.objects import LARGE, PLACES, SIZES, place_of, size_of
from picmesh_services.region_classifier.palette import SPELLINGS
from picmesh_services.region_classifier.vocabulary import plain

_SPELLINGS = SPELLINGS | {"big": "large", "centre": "center", "middle": "center"}
_SIDES = ("top", "bottom", "left", "right", "center")


@dataclass(frozen=True)
class Wish:
    field: str
    name: str
    sizes: tuple[str, ...] = SIZES
    places: tuple[str, ...] = PLACES
    colors: tuple[str, ...] = COLORS

    def tags(self) -> list[Tag]:
        """A picture fits if it has any one of them."""
        if self == Wish(self.field, self.name):
            return [Tag(field=self.field, value=self.name)]
        ways = product(self.sizes, self.places, self.colors)
        return [_full_tag(self.field, self.name, *way) for way in ways]

    def fit(self, found: Finding) -> float:
        """From 0 to 1: higher for a surer name and a larger object. -1 if it does not fit."""
        if not (
            found.name == self.name
            and (found.focus or self.field != "focus")
            and size_of(found) in self.sizes
            and place_of(found) in self.places
            and found.color in self.colors
        ):
            return -1
        ample = 1 if self.sizes == ("small",) else min(1, found.area / (2 * LARGE)) ** 0.5
        return float(found.confidence * (1 + ample) / 2)


def parse(field: str, value: str) -> Wish:
    name, *qualifiers = value.split("@")
    if not plain(name):
        raise BadInput(f"it needs a thing to look for, as in {field}:sky@top.")
    sizes, places, colors = SIZES, PLACES, COLORS
    for written in plain(" ".join(qualifiers)).split():
        word = _SPELLINGS.get(written, written)
        if word in SIZES:
            sizes = tuple(size for size in sizes if size == word)
        elif word in _SIDES:
            places = tuple(place for place in places if word in place)
        elif word in COLORS:
            colors = tuple(color for color in colors if color == word)
        else:
            choices = ", ".join([*SIZES, *_SIDES, *COLORS])
            raise BadInput(
                f"{written} is no size, place or colour. After @, choose from: {choices}."
            )
    if not (sizes and places and colors):
        raise BadInput(f"nothing can be {' and '.join(qualifiers)} at once.")
    return Wish(field, plain(name), sizes, places, colors)


def tags_of(found: Finding) -> Iterator[Tag]:
    for field in ("has", "focus") if found.focus else ("has",):
        yield Tag(field=field, value=found.name)
        yield _full_tag(field, found.name, size_of(found), place_of(found), found.color)


def _full_tag(field: str, *parts: str) -> Tag:
    """Under a private field, so that the filter's counts and suggestions show bare names."""
    return Tag(field=f"_{field}", value="@".join(parts))
