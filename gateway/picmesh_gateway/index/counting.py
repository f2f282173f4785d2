"""How many rows have each value of a field, as a table of `value` and `count`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from picmesh_gateway.index.arrays import Mask
from picmesh_gateway.index.postings import starting
from picmesh_gateway.index.rows import VALUE_MARK
from picmesh_gateway.index.snapshot import Snapshot

_COUNTS = pa.schema([("value", pa.large_string()), ("count", pa.int64())])


def count_shown(index: Snapshot, where: Mask, field: str) -> pa.Table:
    """For a field of texts or tags."""
    prefix, tables = field + VALUE_MARK, []
    bounds = starting(prefix)
    for segment, span in index.parts:
        postings = segment.columns.postings["shown"].within(bounds)
        counts = postings.counts(where[span])
        values = pc.utf8_slice_codeunits(postings.terms.filter(counts > 0), len(prefix))
        tables.append(pa.table([values, counts[counts > 0]], schema=_COUNTS))
    return _summed(tables)


def count_numbers(index: Snapshot, where: Mask, column: str) -> pa.Table:
    tables = []
    for segment, span in index.parts:
        values, counts = np.unique(segment.columns.number(column)[where[span]], return_counts=True)
        known = ~np.isnan(values)
        tables.append(pa.table([pa.array(values[known]), counts[known]], schema=_COUNTS))
    return _summed(tables)


def _summed(tables: Sequence[pa.Table]) -> pa.Table:
    joined = pa.concat_tables([_COUNTS.empty_table(), *tables])
    summed = joined.group_by("value", use_threads=False).aggregate([("count", "sum")])
    return summed.rename_columns({"count_sum": "count"})
