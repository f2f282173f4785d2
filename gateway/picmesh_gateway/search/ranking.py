"""Ranking the pictures for a query, each by both its scores."""

import math
from typing import NamedTuple

import numpy as np

from picmesh_gateway.index.arrays import Floats, Mask, Rows, least
from picmesh_gateway.index.nearest import nearest
from picmesh_gateway.index.snapshot import Snapshot
from picmesh_gateway.search.evidence import gather_evidence
from picmesh_gateway.search.filters import range_condition
from picmesh_gateway.search.fusion import LIFT, Scored, fuse
from picmesh_gateway.search.intent import Intent
from picmesh_gateway.search.word_scores import WordScores

MAX_DEPTH = 10_000
# The list is made in stretches of these lengths, each from what the earlier ones left. A deeper
# search may find what a shallow one missed, and that must not shift the pages already shown.
STRETCHES = (150, 1000, MAX_DEPTH)


class Leading(NamedTuple):
    """Some rows, each with its score and its cosine, which is NaN if it has none."""

    rows: Rows
    scores: Floats
    cosines: Floats

    def cut(self, count: int) -> "Leading":
        """The best `count`, from the best down."""
        best = least(-self.scores, count)
        best = best[np.argsort(-self.scores[best], kind="stable")]
        return Leading(self.rows[best], self.scores[best], self.cosines[best])


class Ranker:
    """Ranks the pictures that pass `where`, for one query."""

    def __init__(
        self, index: Snapshot, intent: Intent, words: WordScores | None, where: Mask
    ) -> None:
        self.index, self.intent, self.where = index, intent, where
        evidence = gather_evidence(index, intent.terms, words, where)
        self._matched = evidence.matched if evidence else index.mask()
        self._whole = evidence.whole if evidence else index.mask()
        self._bonuses = evidence.bonuses() if evidence else None
        for boost in intent.boosts:
            lift = np.float32(boost.weight) * range_condition(index, boost.range)
            self._bonuses = lift if self._bonuses is None else self._bonuses + lift
        self._by_content = index.mask() if intent.vector is None else index.has_vector
        self.rankable = self._matched | (where & self._by_content)
        self._left = self.rankable.copy()
        self._ranked: list[Scored] = []
        self._stretches = iter(STRETCHES)

    def top(self, depth: int) -> list[Scored]:
        """The best pictures. Their order does not depend on `depth`, so pages fit together."""
        while len(self._ranked) < depth and self._left.any():
            stretch = self._listed(self._leading(self._left, next(self._stretches, MAX_DEPTH)))
            self._left[[scored.row for scored in stretch]] = False
            floor = self._ranked[-1].score if self._ranked else math.inf
            weak = floor < self.intent.good
            self._ranked += [
                s._replace(score=floor, weak=weak) if s.score > floor else s for s in stretch
            ]
        return self._ranked[:depth]

    def leading(self, count: int) -> Leading:
        """The best `count` in one step, for when no pages need fit together."""
        return self._leading(self.rankable, count)

    def best_by_words(self, depth: int) -> Rows:
        return self._best(np.flatnonzero(self._matched), depth, by_content=False).rows

    def score(self, rows: Rows, count: int) -> list[Scored]:
        """The best `count` of these pictures, in their order."""
        return self._listed(self._best(rows, count))

    def _leading(self, where: Mask, count: int) -> Leading:
        wordy = self._best(np.flatnonzero(where & ~self._by_content), count, by_content=False)
        if (vector := self.intent.vector) is None:
            return wordy
        found = [wordy, self._nearest(vector, where, count)]
        # Holding the whole query lifts a picture over any weak match, however little it shows.
        sure = sum(np.count_nonzero(each.scores >= self.intent.good + LIFT) for each in found)
        if sure < count:
            whole = where & self._whole
            whole[found[1].rows] = False
            found.append(self._nearest(vector, whole, count))
        return Leading(*map(np.concatenate, zip(*found, strict=True))).cut(count)

    def _nearest(self, vector: Floats, where: Mask, count: int) -> Leading:
        return self._fused(*nearest(self.index, vector, where, count, self._bonuses))

    def _best(self, rows: Rows, count: int, *, by_content: bool = True) -> Leading:
        if by_content and (vector := self.intent.vector) is not None:
            return self._fused(rows, self.index.dot_products(vector, rows)).cut(count)
        return self._fused(rows, np.full(len(rows), np.nan)).cut(count)

    def _fused(self, rows: Rows, cosines: Floats) -> Leading:
        bonuses = np.zeros(len(rows)) if self._bonuses is None else self._bonuses[rows]
        return Leading(rows, fuse(cosines, bonuses, self._whole[rows], self.intent.good), cosines)

    def _listed(self, leading: Leading) -> list[Scored]:
        good, ids = self.intent.good, self.index.ids(leading.rows)
        ranked = [
            Scored(image_id, row, score, None if math.isnan(cosine) else cosine, score < good)
            for image_id, row, score, cosine in zip(
                ids, *(a.tolist() for a in leading), strict=True
            )
        ]
        return sorted(ranked, key=lambda scored: (-scored.score, scored.id))
