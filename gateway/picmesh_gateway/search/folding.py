"""Showing a group of near copies as one hit."""

import numpy as np

from picmesh_gateway.index.arrays import Mask, Rows, run_starts
from picmesh_gateway.index.rows import GROUP
from picmesh_gateway.index.snapshot import Snapshot


def first_copies(index: Snapshot, ranked: Rows) -> Rows:
    """Where the first of each group stands in `ranked`: each is found by a caption of its own."""
    groups = index.numbers(GROUP, ranked)
    return np.sort(np.unique(groups, return_index=True, equal_nan=False)[1])


def one_of_each(index: Snapshot, where: Mask) -> Mask:
    """`where`, with only the best of those copies in each group that pass it."""
    members, groups = index.copies
    passing = where[members]
    shown = where.copy()
    shown[np.delete(members[passing], run_starts(groups[passing]))] = False
    return shown
