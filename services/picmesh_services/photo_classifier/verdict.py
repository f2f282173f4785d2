"""From a classifier's beliefs to one answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from picmesh_services.photo_classifier.kinds import GRAPHIC, GRAPHICS, MIXED, PHOTO

MEANINGS = {
    **{kind: {kind} for kind in (*GRAPHICS, MIXED)},
    PHOTO: {PHOTO, MIXED},
    GRAPHIC: set(GRAPHICS),
}
"""The classes that each label allows. `photo` as a class is a photograph with nothing added."""


@dataclass(frozen=True)
class Verdict:
    kind: str
    """`graphic`, if the method cannot say which."""
    confidence: float
    mixed: bool = False

    def values(self) -> set[str]:
        """Of the filter."""
        if self.kind != PHOTO:
            return {self.kind, GRAPHIC}
        return {PHOTO, MIXED} if self.mixed else {PHOTO}


def from_shares(shares: Mapping[str, float]) -> Verdict:
    """Photograph or not comes first, so doubt between two graphics never makes a photograph."""
    photo = shares[PHOTO] + shares[MIXED]
    if photo >= 0.5:
        return Verdict(PHOTO, photo, mixed=shares[MIXED] > shares[PHOTO])
    kind = max(GRAPHICS, key=shares.__getitem__)
    return Verdict(kind, shares[kind])


def from_belief(photo: float) -> Verdict:
    return Verdict(PHOTO, photo) if photo >= 0.5 else Verdict(GRAPHIC, 1 - photo)
