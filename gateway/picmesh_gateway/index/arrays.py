"""Sets of the index's rows, as arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool_]
"""For each row, whether it belongs."""
Rows = NDArray[np.signedinteger[Any]]
"""The numbers of some rows."""
Floats = NDArray[np.floating[Any]]


def least(keys: NDArray[Any], count: int, ties: NDArray[Any] | None = None) -> Rows:
    """Where the `count` least keys are, in no order. Linear in time.

    Of equal keys, those with the least `ties` are taken, or else the first.
    """
    if len(keys) <= count:
        return np.arange(len(keys))
    if count <= 0:
        return np.arange(0)
    cut = np.partition(keys, count - 1)[count - 1]
    below, level = np.flatnonzero(keys < cut), np.flatnonzero(keys == cut)
    room = count - len(below)
    return np.concatenate(
        [below, level[:room] if ties is None else level[least(ties[level], room)]]
    )


def run_starts(values: NDArray[Any]) -> Rows:
    """Where each run of equal values begins."""
    changes = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changes[1:])
    return np.flatnonzero(changes)
