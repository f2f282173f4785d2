"""Neighbouring regions of one class, as an object with a size, a place and a colour."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from picmesh.regions import COLORS, Floats
from picmesh.v1.regions_pb2 import Finding
from picmesh_services.region_classifier import focus
from picmesh_services.region_classifier.naming import Verdict
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import UNKNOWN, Vocabulary

LARGE = 0.25
SMALL = 0.05
OFF_CENTRE = 0.25  # of the way from the middle to the border
SIZES: tuple[str, ...] = ("small", "medium", "large")
PLACES: tuple[str, ...] = (
    *("top-left", "top", "top-right"),
    *("left", "center", "right"),
    *("bottom-left", "bottom", "bottom-right"),
)

_SURE_TO_FIND = 0.4
_SPECK = 0.01  # two of the encoder's patches
_BACKDROP_AS_FOCUS = 0.15
_SUBJECT_AS_FOCUS = 4.0
_OUTLINE_SLACK = 1.0  # pixels


class Group(NamedTuple):
    name: str
    regions: list[int]


def size_of(found: Finding) -> str:
    return SIZES[(found.area >= SMALL) + (found.area >= LARGE)]


def place_of(found: Finding) -> str:
    row, column = ((at >= -OFF_CENTRE) + (at > OFF_CENTRE) for at in (found.y, found.x))
    return PLACES[3 * row + column]


def name_regions(verdict: Verdict, vocabulary: Vocabulary) -> list[str]:
    best = verdict.chances.argmax(axis=1).tolist()
    sure = (verdict.chances.max(axis=1) >= verdict.doubt).tolist()
    return [
        vocabulary.names[n] if is_sure else UNKNOWN for n, is_sure in zip(best, sure, strict=True)
    ]


def objects(names: list[str], scene: Scene) -> list[Group]:
    """Each named region is in exactly one."""
    members = defaultdict(list)
    for region, name in enumerate(names):
        members[name].append(region)
    members.pop(UNKNOWN, None)
    return [Group(name, piece) for name in members for piece in _pieces(members[name], scene)]


def objects_at_every_level(names: list[str], scene: Scene, vocabulary: Vocabulary) -> list[Group]:
    """What filters see. A face and the body below it are one person; and a backdrop is one object,
    whatever stands in front of it and cuts it up."""
    members = defaultdict(list)
    for region, name in enumerate(names):
        for broader in vocabulary.lineage[name] if name != UNKNOWN else ():
            members[broader].append(region)
    return [
        Group(name, piece)
        for name, regions in members.items()
        for piece in ([regions] if vocabulary.entries[name].backdrop else _pieces(regions, scene))
    ]


def _pieces(regions: list[int], scene: Scene) -> Iterator[list[int]]:
    left = list(regions)
    while left:
        piece = [left.pop(0)]
        for region in piece:
            touching = scene.seams[region].tolist()
            piece += [other for other in left if touching[other]]
            left = [other for other in left if not touching[other]]
        yield sorted(piece)


def visual_focus(
    groups: list[Group], scene: Scene, verdict: Verdict, vocabulary: Vocabulary
) -> list[int]:
    """The regions of the most prominent object, with a preference for what the caption is about."""
    _, subject = focus.captioned(scene, vocabulary)
    favour = np.where(vocabulary.backdrop, _BACKDROP_AS_FOCUS, 1) * _SUBJECT_AS_FOCUS**subject
    weights = verdict.chances * favour * (scene.areas * verdict.prominence)[:, None]
    scored = [(weights[regions, vocabulary.index[name]].sum(), regions) for name, regions in groups]
    return max(scored)[1] if scored else []


def measure(group: Group, scene: Scene, confidences: Floats, in_focus: list[int]) -> Finding:
    """`confidences` has a value for every region of the picture."""
    name, regions = group
    areas = scene.areas[regions]
    weights = areas / areas.sum()
    return Finding(
        name=name,
        area=areas.sum(),
        x=weights @ scene.basic.x_skew[regions],
        y=weights @ scene.basic.y_skew[regions],
        color=COLORS[scene.colors[regions].sum(axis=0).argmax()],
        confidence=weights @ confidences[regions],
        focus=not set(regions).isdisjoint(in_focus),
    )


def worth_finding(found: list[Finding]) -> list[Finding]:
    """Without doubtful objects, specks, and the crumbs that a large object leaves around it."""
    largest: dict[str, float] = defaultdict(float)
    for each in found:
        largest[each.name] = max(largest[each.name], each.area)
    least = {name: min(max(area / 4, _SPECK), SMALL) for name, area in largest.items()}
    sure = (each for each in found if each.confidence >= _SURE_TO_FIND)
    return [each for each in sure if each.area >= least[each.name]]


def facts(found: Finding, regions: list[int], scene: Scene) -> dict[str, Any]:
    """An object as people and the page see it."""
    import cv2  # not at the top, since a search has no use for it and would wait for it

    chosen = np.zeros(len(scene.areas), np.uint8)
    chosen[regions] = 1
    mask = chosen[scene.labels]
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    contour = max(contours, key=len)
    corners = cv2.approxPolyDP(contour, _OUTLINE_SLACK, closed=True)[:, 0]
    size = np.array(mask.shape[::-1])
    return {
        "name": found.name,
        "confidence": round(found.confidence, 2),
        "area": round(found.area, 3),
        "box": (cv2.boundingRect(contour) / np.tile(size, 2)).round(3).tolist(),
        "size": size_of(found),
        "place": place_of(found),
        "color": found.color,
        "focus": found.focus,
        "outline": (corners / (size - 1)).round(3).tolist(),
        "regions": regions,
    }
