"""Ranking the pictures for a query, each by both its scores."""

import math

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
            stretch = self._best(next(self._stretches, MAX_DEPTH))
            self._left[[scored.row for scored in stretch]] = False
            floor = self._ranked[-1].score if self._ranked else math.inf
            weak = floor < self.intent.good
            self._ranked += [
                s._replace(score=floor, weak=weak) if s.score > floor else s for s in stretch
            ]
        return self._ranked[:depth]

    def best_by_words(self, depth: int) -> Rows:
        return self._wordiest(self._matched, depth)

    def score(self, rows: Rows, count: int) -> list[Scored]:
        """The best `count` of these pictures, in their order."""
        vector, good = self.intent.vector, self.intent.good
        unknown = np.full(len(rows), np.nan)
        cosines = unknown if vector is None else self.index.dot_products(vector, rows)
        scores = fuse(cosines, self._bonuses_of(rows), self._whole[rows], good)
        best = least(-scores, count)
        rows, scores, cosines = rows[best], scores[best], cosines[best]
        columns = self.index.ids(rows), rows.tolist(), scores.tolist(), cosines.tolist()
        ranked = [
            Scored(image_id, row, score, None if math.isnan(cosine) else cosine, score < good)
            for image_id, row, score, cosine in zip(*columns, strict=True)
        ]
        return sorted(ranked, key=lambda scored: (-scored.score, scored.id))

    def _best(self, count: int) -> list[Scored]:
        rows = self._wordiest(self._left & ~self._by_content, count)
        if (vector := self.intent.vector) is None:
            return self.score(rows, count)
        rows = np.union1d(rows, nearest(self.index, vector, self._left, count, self._bonuses))
        ranked = self.score(rows, count)
        # Holding the whole query lifts a picture over any weak match, however little it shows.
        if ranked[-1].score < self.intent.good + LIFT and (whole := self._left & self._whole).any():
            lifted = nearest(self.index, vector, whole, count, self._bonuses)
            ranked = self.score(np.union1d(rows, lifted), count)
        return ranked

    def _wordiest(self, where: Mask, count: int) -> Rows:
        """The best of the rows `where`, by their words alone."""
        rows = np.flatnonzero(where)
        scores = fuse(
            np.zeros(len(rows)), self._bonuses_of(rows), self._whole[rows], self.intent.good
        )
        return rows[least(-scores, count)]

    def _bonuses_of(self, rows: Rows) -> Floats:
        return np.zeros(len(rows)) if self._bonuses is None else self._bonuses[rows]
