"""One score from what a picture shows and what its texts say.

Scores are added, not ranks: rank fusion lets a poor text match overrule a sure visual one. The
unit is the cosine, on which a picture that fits a query leads one that does not by 0.1 to 0.2.
Ordinary words only tip the balance. A name, which no encoder can see, decides it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from picmesh_gateway.index.arrays import Floats, Mask, Rows
from picmesh_gateway.search.word_scores import WordScores

BM25_WEIGHT = 0.0025
WHOLE_QUERY_BONUS = 0.04
NAME_BONUS = 0.4
GOOD_WITHOUT_VECTORS = 0.1
LIFT = 0.002  # the room, just above `good`, in which matches that only texts make good are ordered


class Scored(NamedTuple):
    id: str
    row: int
    score: float
    similarity: float | None = None
    weak: bool = False
    reason: str | None = None
    """Why a second look placed it so."""


@dataclass(frozen=True)
class TextEvidence:
    """Its masks and scores have a value for each row of the index."""

    words: WordScores
    matched: Mask
    """The pictures whose texts hold any word of the query."""
    whole: Mask
    """Those whose texts hold every one."""
    names: Iterable[Rows]
    """For each name in the query, the pictures whose texts hold it."""

    def bonuses(self) -> Floats:
        """What the texts add to each picture's cosine."""
        total = BM25_WEIGHT * self.words.bm25
        # The fewer pictures share the whole query, or a name, the surer it is that they are meant.
        if len(whole := np.flatnonzero(self.whole)):
            total[whole] += (WHOLE_QUERY_BONUS + NAME_BONUS / len(whole)) * self.words.weights[
                whole
            ]
        for holders in filter(len, self.names):
            total[holders] += NAME_BONUS / len(holders)
        return total


def fuse(similarities: Floats, bonuses: Floats, whole: Mask, good: float) -> Floats:
    """The candidates' scores. A similarity is NaN if it is not known.

    A good match scores at least `good`, so the weak ones come last. A picture whose texts hold the
    whole query is a good match whatever it shows.
    """
    scores = np.nan_to_num(similarities).astype(np.float64) + bonuses
    return np.where(whole, np.maximum(scores, good + LIFT * (1 + scores) / 2), scores)
