"""Gathering the candidates for a query, each with both its scores."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picmesh_gateway.index import rows, sql
from picmesh_gateway.index.analysis import stems
from picmesh_gateway.index.reader import Snapshot
from picmesh_gateway.index.sql import Condition
from picmesh_gateway.search.filters import holding
from picmesh_gateway.search.fusion import GOOD_WITHOUT_VECTORS, Scored, TextEvidence, fuse
from picmesh_gateway.search.terms import Terms

MAX_DEPTH = 10_000


@dataclass(frozen=True)
class Intent:
    """What a query is after."""

    terms: Terms
    vector: NDArray[np.float32] | None = None
    good: float = GOOD_WITHOUT_VECTORS
    """The score from which a match is a good one."""

    @property
    def ranks(self) -> bool:
        return self.vector is not None or bool(self.terms.runs)


def rank(index: Snapshot, intent: Intent, where: Condition, depth: int) -> tuple[list[Scored], int]:
    """The best `depth` pictures, and how many could be ranked in all.

    The order does not depend on `depth`, so pages neither overlap nor skip.
    """
    evidence = _text_evidence(index, intent.terms, where)
    bonuses, whole = evidence.bonuses(), evidence.whole
    if intent.vector is None:
        ranked = fuse(dict.fromkeys(bonuses), bonuses, whole, intent.good)
        return ranked[:depth], min(len(ranked), MAX_DEPTH)

    # Pictures that are still waiting for a vector compete on their words alone.
    total, unseen = index.count(where), {}
    lacking = sql.all_of([where, sql.negation(sql.tagged(rows.HAS_VECTOR))])
    if waiting := index.count(lacking):
        unseen = dict.fromkeys(index.bm25(intent.terms.stems, lacking) if bonuses else ())
        total += len(unseen) - waiting

    fetched = depth + 50  # ties at the cut, and a higher bar for the step below
    seen = index.nearest(intent.vector, where, fetched)
    if len(seen) == fetched:
        # Any other picture's cosine is at most `ceiling`. Only those that their texts could then
        # lift into the list need theirs looked up.
        ceiling = min(seen.values())
        bar = fuse(seen, bonuses, whole, intent.good)[depth - 1].score
        hopes = fuse(
            dict.fromkeys(bonuses.keys() - seen.keys(), ceiling), bonuses, whole, intent.good
        )
        seen |= index.similarities(intent.vector, [hope.id for hope in hopes if hope.score >= bar])
    return fuse(unseen | seen, bonuses, whole, intent.good)[:depth], min(total, MAX_DEPTH)


def _text_evidence(index: Snapshot, terms: Terms, where: Condition) -> TextEvidence:
    if not terms.runs or not (bm25 := index.bm25(terms.stems, where)):
        return TextEvidence({}, (), ())
    in_order = [holding(run, exactly=False) for run in terms.runs if len(run) > 1]
    whole = bm25
    if in_order or len(terms.stems) > 1:
        whole = index.bm25(terms.stems, sql.all_of([where, *in_order]), every=True)
    names = [
        set(index.bm25(stems(run), sql.all_of([where, holding(run, exactly=True)]), every=True))
        for run in terms.rare
    ]
    if terms.if_named:
        names += index.named(terms.if_named, where).values()
    return TextEvidence(bm25, whole, names)
