"""Showing a group of near copies as one hit."""

import math

import numpy as np

from picmesh_gateway.index.arrays import Mask, run_starts
from picmesh_gateway.index.rows import GROUP
from picmesh_gateway.index.snapshot import Snapshot
from picmesh_gateway.search.fusion import Scored


def first_copies(index: Snapshot, ranked: list[Scored]) -> list[Scored]:
    """Of each group, the one that ranks highest: so each is found by a caption of its own."""
    groups = index.numbers(GROUP, np.array([scored.row for scored in ranked], np.intp))
    firsts: dict[str | float, Scored] = {}
    for scored, group in zip(ranked, groups.tolist(), strict=True):
        firsts.setdefault(scored.id if math.isnan(group) else group, scored)
    return list(firsts.values())


def one_of_each(index: Snapshot, where: Mask) -> Mask:
    """`where`, with only the best of those copies in each group that pass it."""
    members, groups = index.copies
    passing = where[members]
    shown = where.copy()
    shown[np.delete(members[passing], run_starts(groups[passing]))] = False
    return shown
