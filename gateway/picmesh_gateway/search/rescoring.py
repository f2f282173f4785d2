"""A second look at the leading candidates, by the services that asked for one."""

from collections.abc import Sequence

import numpy as np

from picmesh.v1.service_pb2 import Shortlist, Subject, Vector
from picmesh.vectors import unpack
from picmesh_gateway.catalog import records
from picmesh_gateway.catalog.database import Catalog
from picmesh_gateway.index.arrays import Rows
from picmesh_gateway.index.nearest import nearest
from picmesh_gateway.index.sorting import first_rows
from picmesh_gateway.search.fusion import Scored
from picmesh_gateway.search.ordering import NEWEST_FIRST
from picmesh_gateway.search.panel import Panel, Reading
from picmesh_gateway.search.ranking import Ranker

MAX_SHORTLIST = 1000
MAX_AIMS = 8
WEIGHT_BESIDE_WORDS = 0.05


def rescore(
    ranker: Ranker, readings: Sequence[Reading], panel: Panel, catalog: Catalog
) -> tuple[list[Scored], set[int]]:
    """The shortlist in its new order, and the rows of all that were on it, dropped ones too."""
    rows = _shortlist(ranker, readings)
    ranked = ranker.score(rows, len(rows))
    ids, seen = [scored.id for scored in ranked], rows[ranker.index.has_vector[rows]]
    vectors = dict(zip(seen.tolist(), map(bytes, ranker.index.vectors(seen)), strict=True))
    if not ranker.intent.is_stated:
        ranked = [scored._replace(score=0, similarity=None) for scored in ranked]
    space = ranker.index.edition.layout.space
    # Marks speak last, and alone: they are what the user thinks of everything before them.
    for reading in sorted(readings, key=lambda reading: reading.is_of_marks):
        with catalog.read() as connection:
            outputs = records.outputs(connection, ids, reading.meaning.rescoring.outputs)
        candidates = [
            Subject(
                id=scored.id,
                score=scored.score,
                outputs=outputs.get(scored.id, {}),
                vector=Vector(space=space, values=vectors.get(scored.row, b"")),
            )
            for scored in ranked
        ]
        scores = panel.rescore(reading, Shortlist(clause=reading.clause, candidates=candidates))
        if scores is not None:
            ranked = [
                _rescored(scored, score, reading, ranker)
                for scored, score in zip(ranked, scores, strict=True)
                if score >= 0
            ]
    return sorted(ranked, key=lambda scored: (scored.weak, -scored.score)), set(rows.tolist())


def _shortlist(ranker: Ranker, readings: Sequence[Reading]) -> Rows:
    index, intent = ranker.index, ranker.intent
    offered = [vector for reading in readings for vector in reading.meaning.rescoring.retrieve_by]
    # Marks may move the aim. And beside words, nothing else finds what a tagless filter is after.
    moved = [r.meaning.vector for r in readings if r.is_of_marks and r.meaning.vector.values]
    offered += moved
    if intent.is_stated:
        offered += [r.meaning.vector for r in readings if not (r.narrows or r.is_of_marks)]
    aims = [unpack(v) for v in offered if v.values and v.space == index.edition.layout.space]
    del aims[MAX_AIMS:]
    depth = min(max(reading.meaning.rescoring.depth for reading in readings), MAX_SHORTLIST)
    leads = intent.ranks and not moved
    share = max(1, depth // max(1, len(aims) + leads))

    found = [nearest(index, aim, ranker.where, share)[0] for aim in aims]
    if leads:
        found.append(ranker.leading(share).rows)
    elif aims:
        found.append(ranker.best_by_words(share // 4))
    else:
        found.append(first_rows(index, ranker.where, NEWEST_FIRST, share))
    marked = (s.id for r in readings for s in (*r.clause.relevant, *r.clause.irrelevant))
    found.append(np.flatnonzero(ranker.where & index.among(marked)))
    return np.unique(np.concatenate(found))


def _rescored(scored: Scored, score: float, reading: Reading, ranker: Ranker) -> Scored:
    if reading.is_of_marks:
        return scored._replace(score=score, weak=False, reason="fits your marks")
    weight = WEIGHT_BESIDE_WORDS if ranker.intent.is_stated else 1
    reason = "a part of it is like the example" if reading.clause.HasField("box") else scored.reason
    weak = scored.weak or score < reading.meaning.rescoring.good
    return scored._replace(score=scored.score + weight * score, weak=weak, reason=reason)
