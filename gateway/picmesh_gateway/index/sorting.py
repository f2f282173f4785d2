"""The first rows in some order. Each segment picks its own, and only those are compared."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from picmesh_gateway.index.arrays import Floats, Mask, Rows, least
from picmesh_gateway.index.columns import Columns
from picmesh_gateway.index.postings import starting
from picmesh_gateway.index.rows import VALUE_MARK
from picmesh_gateway.index.snapshot import Snapshot

Keys = tuple[Floats, Callable[[Rows], pa.Array]]
"""A number for each row of a segment, or NaN; and for some, values that compare across segments."""


@dataclass(frozen=True)
class Order:
    """By a column of numbers, by a field's first value, or with neither by place."""

    descending: bool
    column: str | None = None
    field: str | None = None


def first_rows(index: Snapshot, where: Mask, order: Order, count: int) -> Rows:
    """Rows without a value come last, and ties go by place."""
    tables = []
    for segment, span in index.parts:
        columns, rows = segment.columns, np.flatnonzero(where[span])
        numbers, values_of = _keys(columns, order)
        keys = np.fmin(-numbers[rows] if order.descending else numbers[rows], np.inf)
        rows = rows[least(keys, count, columns.place_ranks[rows])]
        picked = {"value": values_of(rows), "place": columns.places.take(rows)}
        tables.append(pa.table(picked | {"row": rows + span.start}))
    if not tables:
        return np.arange(0)
    direction = "descending" if order.descending else "ascending"
    ordered = pa.concat_tables(tables).sort_by([("value", direction), ("place", "ascending")])
    first: Rows = ordered["row"].to_numpy()[:count]
    return first


def _keys(columns: Columns, order: Order) -> Keys:
    if order.column:
        numbers = columns.number(order.column)
        return numbers, lambda rows: pa.array(numbers[rows], from_pandas=True)  # NaN as null
    if order.field is None:
        return columns.place_ranks.astype(np.float32), columns.places.take
    postings = columns.postings["order"].within(starting(order.field + VALUE_MARK))
    ranks = np.full(len(columns), np.nan)
    ranks[postings.rows] = np.repeat(np.arange(len(postings.terms)), np.diff(postings.starts))
    return ranks, lambda rows: postings.terms.take(
        pa.array(ranks[rows], pa.int64(), from_pandas=True)
    )
