"""Showing a group of near copies as one hit."""

from collections.abc import Sequence

import pyarrow.compute as pc

from picmesh_gateway.index import rows, sql
from picmesh_gateway.index.reader import Snapshot
from picmesh_gateway.index.sql import Condition
from picmesh_gateway.search.fusion import Scored

_HAS_COPIES = sql.tagged(rows.HAS_COPIES)
_LESSER = sql.tagged(rows.LESSER_COPY)


def first_copies(index: Snapshot, ranked: list[Scored]) -> list[Scored]:
    """Of each group, the one that ranks highest: so each is found by a caption of its own."""
    if not index.has_copies:
        return ranked
    where = sql.all_of([_HAS_COPIES, sql.among(scored.id for scored in ranked)])
    groups = index.columns(where, "id", "best_copy").to_pydict()
    group_of = dict(zip(groups["id"], groups["best_copy"], strict=True))
    firsts: dict[str, Scored] = {}
    for scored in ranked:
        firsts.setdefault(group_of.get(scored.id, scored.id), scored)
    return list(firsts.values())


def one_of_each(index: Snapshot, where: Condition) -> Condition:
    """`where`, for only the best copy of each group, or for another if the best does not pass."""
    if not index.has_copies:
        return where
    stand_ins: Sequence[str] = ()
    if where:
        passing = index.columns(sql.all_of([where, _HAS_COPIES]), "id", "best_copy")
        leaderless = passing.filter(
            pc.invert(pc.is_in(passing["best_copy"], passing["id"].combine_chunks()))
        )
        stand_ins = (
            leaderless.group_by("best_copy").aggregate([("id", "min")])["id_min"].to_pylist()
        )
    shown = sql.negation(_LESSER)
    return sql.all_of([where, sql.any_of([shown, sql.among(stand_ins)]) if stand_ins else shown])
