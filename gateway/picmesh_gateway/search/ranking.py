"""Gathering the candidates for a query, each with both its scores."""

import heapq
from collections.abc import Collection, Mapping
from functools import cached_property

from picmesh.words import stems
from picmesh_gateway.index import rows, sql
from picmesh_gateway.index.reader import Snapshot
from picmesh_gateway.index.sql import Condition
from picmesh_gateway.search.filters import holding, range_condition
from picmesh_gateway.search.fusion import LIFT, Scored, TextEvidence, fuse
from picmesh_gateway.search.intent import Intent
from picmesh_gateway.search.terms import INDEFINITE

MAX_DEPTH = 10_000
MAX_WEIGHED_WORDS = 16


class Ranker:
    """Ranks the pictures that pass `where`, for one query."""

    def __init__(self, index: Snapshot, intent: Intent, where: Condition) -> None:
        self.index, self.intent, self.where = index, intent, where
        self._evidence = self._text_evidence()
        self._bonuses = self._evidence.bonuses()

    def top(self, depth: int) -> list[Scored]:
        """The best pictures. Their order does not depend on `depth`, so pages fit together."""
        vector = self.intent.vector
        # More than asked for: for ties at the cut, and for a lower ceiling below.
        fetched = depth + (400 if self._bonuses else 50)
        seen = {} if vector is None else self.index.nearest(vector, self.where, fetched)
        is_cut, ceiling = len(seen) == fetched, min(seen.values(), default=0)
        bonuses = dict(self._bonuses)
        for boost in self.intent.boosts:
            where = sql.all_of([self.where, range_condition(boost.range, self.index.edition)])
            near = {} if vector is None else self.index.nearest(vector, where, fetched)
            seen |= near
            for image_id in near.keys() | self._matching(where):
                bonuses[image_id] = bonuses.get(image_id, 0) + boost.weight
        if vector is not None and is_cut:
            # Any other picture's cosine is at most `ceiling`. Only those that their texts could
            # then lift into the list need theirs looked up.
            bar = self._fuse(seen, bonuses)[depth - 1].score
            hopes = {image_id for image_id, bonus in bonuses.items() if ceiling + bonus >= bar}
            if bar < self.intent.good + LIFT:
                hopes.update(self._evidence.whole)
            seen |= self.index.similarities(vector, hopes - seen.keys())
        return self._fuse(dict.fromkeys(self._wordy) | seen, bonuses)[:depth]

    def best_by_words(self, depth: int) -> list[str]:
        return heapq.nlargest(depth, self._bonuses, key=self._bonuses.__getitem__)

    def word_weights(self) -> dict[str, float]:
        """For each picture whose texts hold any of the words, their summed weight there."""
        sums: dict[str, float] = {}
        for stem in self.intent.terms.stems[:MAX_WEIGHED_WORDS]:
            holders, weights = self.index.weighted_bm25([stem], self.where)
            for image_id in holders:
                sums[image_id] = round(sums.get(image_id, 0) + weights.get(image_id, 1), 2)
        return sums

    def score(self, similarities: Mapping[str, float | None]) -> list[Scored]:
        """Pictures that were found some other way, given their dot products with the intent."""
        return self._fuse(similarities, self._bonuses)

    def count(self, where: Condition) -> int:
        """How many of the pictures that pass `where`, which narrows this one's, can be ranked."""
        if self.intent.vector is None:
            return len(self._matching(where))
        seen = self.index.count(sql.all_of([where, sql.tagged(rows.HAS_VECTOR)]))
        return seen + (len(self._matching(_lacking_vector(where))) if self._wordy else 0)

    @cached_property
    def _wordy(self) -> Collection[str]:
        """The matches that compete on their words alone, for want of a vector."""
        if self.intent.vector is None:
            return self._bonuses.keys()
        lacking = _lacking_vector(self.where)
        return self._matching(lacking) if self._bonuses and self.index.count(lacking) else ()

    def _fuse(
        self, cosines: Mapping[str, float | None], bonuses: Mapping[str, float]
    ) -> list[Scored]:
        return fuse(cosines, bonuses, self._evidence.whole, self.intent.good)

    def _matching(self, where: Condition) -> Collection[str]:
        return self.index.bm25(self.intent.terms.stems, where).keys() if self._bonuses else set()

    def _text_evidence(self) -> TextEvidence:
        terms, where = self.intent.terms, self.where
        bm25, weights = self.index.weighted_bm25(terms.stems, where) if terms.runs else ({}, {})
        if not bm25:
            return TextEvidence({}, {}, (), ())
        in_order = [holding(run, exactly=False) for run in terms.runs if len(run) > 1]
        whole = bm25
        if in_order or len(terms.stems) > 1:
            whole = self.index.bm25(terms.stems, sql.all_of([where, *in_order]), every=True)
        names: list[Collection[str]] = [
            self.index.bm25(stems(run), sql.all_of([where, _naming(run)]), every=True)
            for run in terms.rare
        ]
        if wanted := terms.if_named | terms.if_only_named:
            for name, holders in self.index.named(wanted, where).items():
                if name in terms.if_named or self._is_only_a_name(name, holders):
                    names.append(holders)
        return TextEvidence(bm25, weights, whole, names)

    def _is_only_a_name(self, word: str, holders: Collection[str]) -> bool:
        using = self.index.bm25(
            stems([word]), sql.all_of([self.where, holding([word], exactly=True)])
        )
        naming = self.index.bm25(stems([word]), sql.all_of([self.where, _naming([word])]))
        return len(using) == len(naming) == len(holders)


def _naming(run: list[str]) -> Condition:
    """The texts hold `run` as written, and not as a kind of thing: "a greyhound"."""
    kinds = sql.any_of(holding([article, *run], exactly=True) for article in INDEFINITE)
    return sql.all_of([holding(run, exactly=True), sql.negation(kinds)])


def _lacking_vector(where: Condition) -> Condition:
    return sql.all_of([where, sql.negation(sql.tagged(rows.HAS_VECTOR))])
