"""One score from what a picture shows and what its texts say.

Scores are added, not ranks: rank fusion lets a poor text match overrule a sure visual one. The
unit is the cosine, on which a picture that fits a query leads one that does not by 0.1 to 0.2.
Ordinary words only tip the balance. A name, which no encoder can see, decides it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

BM25_WEIGHT = 0.0025
WHOLE_QUERY_BONUS = 0.04
NAME_BONUS = 0.4
GOOD_WITHOUT_VECTORS = 0.1
LIFT = 0.002  # the room, just above `good`, in which matches that only texts make good are ordered


class Scored(NamedTuple):
    id: str
    score: float
    similarity: float | None = None
    weak: bool = False
    reason: str | None = None
    """Why a second look placed it so."""


@dataclass(frozen=True)
class TextEvidence:
    bm25: Mapping[str, float]
    weights: Mapping[str, float]
    """How much the query's words count in each picture's texts, where that is not 1."""
    whole: Collection[str]
    """The pictures whose texts hold every word of the query."""
    names: Iterable[Collection[str]]
    """For each name in the query, the pictures whose texts hold it."""

    def bonuses(self) -> dict[str, float]:
        """What the texts add to each picture's cosine."""
        total = defaultdict(float, {i: BM25_WEIGHT * score for i, score in self.bm25.items()})
        # The fewer pictures share the whole query, or a name, the surer it is that they are meant.
        for image_id in self.whole:
            total[image_id] += WHOLE_QUERY_BONUS + NAME_BONUS / len(self.whole)
        for image_id, weight in self.weights.items():
            total[image_id] *= weight
        for holders in self.names:
            for image_id in holders:
                total[image_id] += NAME_BONUS / len(holders)
        return total


def fuse(
    similarities: Mapping[str, float | None],
    bonuses: Mapping[str, float],
    whole: Collection[str],
    good: float,
) -> list[Scored]:
    """The candidates, best first. A good match scores at least `good`, so the weak ones come last.

    A picture whose texts hold the whole query is a good match whatever it shows.
    """
    ranked = []
    for image_id, similarity in similarities.items():
        score = (similarity or 0) + bonuses.get(image_id, 0)
        if image_id in whole:
            score = max(score, good + LIFT * (1 + score) / 2)
        ranked.append(Scored(image_id, score, similarity, score < good))
    return sorted(ranked, key=lambda scored: (-scored.score, scored.id))
