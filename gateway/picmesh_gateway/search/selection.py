"""The list that a plan stands for, a page at a time."""

from collections.abc import Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from picmesh_gateway.catalog.database import Catalog
from picmesh_gateway.index.arrays import Mask, Rows
from picmesh_gateway.index.sorting import first_rows
from picmesh_gateway.search.folding import first_copies, one_of_each
from picmesh_gateway.search.fusion import Scored
from picmesh_gateway.search.ordering import NEWEST_FIRST
from picmesh_gateway.search.panel import Panel
from picmesh_gateway.search.planning import Plan
from picmesh_gateway.search.ranking import MAX_DEPTH, Ranker
from picmesh_gateway.search.rescoring import rescore
from picmesh_gateway.search.word_scores import word_weights


class Selection:
    def __init__(self, plan: Plan, panel: Panel, catalog: Catalog) -> None:
        self._plan, self._index = plan, plan.index
        self._ranker = Ranker(plan.index, plan.intent, plan.words, plan.where)
        self._shortlist: Sequence[Scored] = ()
        self._considered: set[int] = set()
        if plan.second_looks:
            self._shortlist, self._considered = rescore(
                self._ranker, plan.second_looks, panel, catalog
            )
        # A filter that only a second look can check holds for nothing beyond the shortlist.
        self._open_ended = plan.intent.ranks and all(
            reading.narrows or reading.is_of_marks for reading in plan.second_looks
        )
        self._is_ranked = plan.intent.ranks or bool(plan.second_looks)

    def page(self, offset: int, limit: int, *, only_good: bool = False) -> tuple[list[Scored], int]:
        """Some of the list, and the length of all of it."""
        order = None if self._plan.by_words else self._plan.order
        only_good |= self._plan.by_words
        if self._is_ranked and order is None and not only_good:
            depth = min(offset + limit, MAX_DEPTH)
            ranked = self._ranked(depth)
            if len(ranked) < depth or not self._open_ended:
                return ranked[offset:depth], len(ranked)
            total = max(_count(self._folded(self._ranker.rankable)), len(ranked))
            return ranked[offset:depth], min(total, MAX_DEPTH)
        # In any other order the weak matches would mingle with the good ones, so they are left out.
        if self._is_ranked and order is None:
            rows = self._good[offset : offset + limit]
        else:
            rows = first_rows(self._index, self.matches, order or NEWEST_FIRST, offset + limit)
            rows = rows[offset:]
            if self._filters_decide:
                listed = map(Scored, self._index.ids(rows), rows.tolist(), repeat(0))
                return list(listed), _count(self.matches)
        scored = self._rescored or {s.row: s for s in self._ranker.score(rows, len(rows))}
        return [scored[row] for row in rows.tolist()], len(self._good)

    @cached_property
    def matches(self) -> Mask:
        """The good matches."""
        return (
            self._folded(self._plan.where) if self._filters_decide else self._index.mask(self._good)
        )

    @property
    def _filters_decide(self) -> bool:
        looks = self._plan.second_looks
        return not self._plan.intent.is_stated and all(
            r.narrows and not (r.is_of_marks or r.meaning.rescoring.good) for r in looks
        )

    @cached_property
    def _good(self) -> Rows:
        """The good matches, from the best down."""
        if self._rescored is not None:
            return np.array(list(self._rescored), np.intp)
        leading = self._ranker.leading(MAX_DEPTH)
        rows = leading.rows[leading.scores >= self._plan.intent.good]
        return rows[first_copies(self._index, rows)] if self._plan.folds_copies else rows

    @cached_property
    def _rescored(self) -> dict[int, Scored] | None:
        """The same by row, if their scores are not the ranker's."""
        if self._plan.by_words:
            return {scored.row: scored for scored in self._by_words()}
        if not self._plan.second_looks:
            return None
        depth = 100
        while len(ranked := self._ranked(depth)) >= depth < MAX_DEPTH and not ranked[-1].weak:
            depth *= 10
        return {scored.row: scored for scored in ranked if not scored.weak}

    def _by_words(self) -> list[Scored]:
        index, ties = self._index, self._plan.order or NEWEST_FIRST
        where, weights = word_weights(index, self._plan.intent.terms.stems)
        where &= self._plan.where
        if not self._open_ended:
            where &= index.mask([scored.row for scored in self._shortlist])
        if _count(where) > MAX_DEPTH:
            cut = np.partition(weights[where], -MAX_DEPTH)[-MAX_DEPTH]
            level, where = where & (weights == cut), where & (weights > cut)
            where[first_rows(index, level, ties, MAX_DEPTH - _count(where))] = True
        rows = first_rows(index, where, ties, MAX_DEPTH)
        rows = rows[np.argsort(-weights[rows], kind="stable")]
        return self._firsts(
            list(map(Scored, index.ids(rows), rows.tolist(), weights[rows].tolist()))
        )

    def _firsts(self, ranked: list[Scored]) -> list[Scored]:
        if not self._plan.folds_copies:
            return ranked
        rows = np.array([scored.row for scored in ranked], np.intp)
        return [ranked[place] for place in first_copies(self._index, rows)]

    def _folded(self, where: Mask) -> Mask:
        return one_of_each(self._index, where) if self._plan.folds_copies else where

    def _ranked(self, depth: int) -> list[Scored]:
        """At least `depth` of the list, unless it is shorter."""
        wanted = depth + 20
        while True:
            ranked, more = list(self._shortlist), False
            if self._open_ended and len(ranked) < wanted:
                leaders = self._ranker.top(wanted + len(self._considered))
                more = len(leaders) == wanted + len(self._considered)
                ranked += self._after_shortlist(leaders)
            else:
                more = self._open_ended
            ranked = self._firsts(ranked)
            if len(ranked) >= depth or not more or wanted > MAX_DEPTH:
                return ranked
            wanted *= 2

    def _after_shortlist(self, leaders: Sequence[Scored]) -> list[Scored]:
        if not self._plan.second_looks:
            return list(leaders)
        floor = min((scored.score for scored in self._shortlist), default=0)
        # What comes after weak matches is weak, and so is what the marks did not reach.
        weak = any(r.is_of_marks for r in self._plan.second_looks) or any(
            s.weak for s in self._shortlist
        )
        rest = (scored for scored in leaders if scored.row not in self._considered)
        return [s._replace(score=min(s.score, floor), weak=weak or s.weak) for s in rest]


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
