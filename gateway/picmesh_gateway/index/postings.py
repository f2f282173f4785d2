"""An inverted list: for each term, the rows that hold it. Pure."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from picmesh_gateway.index.arrays import Mask, Rows


class Postings(NamedTuple):
    terms: pa.LargeStringArray
    """Sorted, and distinct."""
    starts: NDArray[np.int64]
    """Where each term's entries begin, and where the last one's end."""
    rows: NDArray[np.int32]
    """Each entry's row. They ascend within a term."""
    values: NDArray[np.int32]
    """A number for each entry, such as the term's position in its row, or for none."""

    def spans(self, bounds: pa.Array) -> list[slice]:
        """The entries of each range of terms. `bounds` comes from `exactly` or `starting`."""
        ends = self.starts[pc.search_sorted(self.terms, bounds).to_numpy()].tolist()
        return list(map(slice, ends[::2], ends[1::2]))

    def within(self, bounds: pa.Array) -> "Postings":
        """A view of only the terms in one range."""
        first, last = pc.search_sorted(self.terms, bounds).to_pylist()
        starts = self.starts[first : last + 1]
        span = slice(starts[0], starts[-1])
        return Postings(
            self.terms[first:last], starts - starts[0], self.rows[span], self.values[span]
        )

    def counts(self, where: Mask) -> NDArray[np.int32]:
        """For each term, how many of its entries are in the rows `where`."""
        return np.add.reduceat(where.take(self.rows), self.starts[:-1], dtype=np.int32)

    def moved(self, kept: Mask, first: int) -> "Postings":
        """Only the entries of the rows `kept`, with those rows numbered from `first`."""
        if kept.all():
            return self._replace(rows=self.rows + np.int32(first))
        staying = kept[self.rows]
        numbers = np.cumsum(kept, dtype=np.int32) + np.int32(first - 1)
        return Postings(
            self.terms,
            np.concatenate([[0], np.cumsum(self.counts(kept))]),
            numbers[self.rows[staying]],
            self.values[staying[: len(self.values)]],
        )


def exactly(terms: Iterable[str]) -> pa.Array:
    """For each term, the bounds of the range that holds it alone."""
    return pa.array([end for term in terms for end in (term, term + "\0")], pa.large_string())


def starting(prefix: str) -> pa.Array:
    """The bounds of the range that holds every term with this prefix."""
    return pa.array([prefix, prefix[:-1] + chr(ord(prefix[-1]) + 1)], pa.large_string())


def invert(terms: Sequence[Iterable[str]], values: Iterable[Iterable[int]] = ()) -> Postings:
    """From each row's terms and, if given, a value for each of those."""
    lists = pa.array(map(list, terms), pa.large_list(pa.large_string()))
    entries = lists.flatten()
    rows = pc.list_parent_indices(lists).to_numpy().astype(np.int32)
    flat = np.fromiter(chain.from_iterable(values), np.int32)
    return unite([Postings(entries, np.arange(len(entries) + 1), rows, flat)])


def unite(parts: Sequence[Postings]) -> Postings:
    """One list from several, in the order of their rows. Their terms may repeat, or be unused."""
    terms = pa.concat_arrays([part.terms for part in parts])
    sizes = np.concatenate([np.diff(part.starts) for part in parts])
    order: Rows = pc.sort_indices(terms).to_numpy().astype(np.intp)  # which is stable
    order = order[sizes[order] > 0]
    sources, sizes = (np.cumsum(sizes) - sizes)[order], sizes[order]
    targets = np.concatenate([[0], np.cumsum(sizes)])
    picks = np.repeat(sources - targets[:-1], sizes)
    picks += np.arange(len(picks), dtype=np.int32)
    runs = pc.run_end_encode(terms.take(order), run_end_type=pa.int64())
    values = np.concatenate([part.values for part in parts])
    return Postings(
        runs.values,
        targets[np.concatenate([[0], runs.run_ends.to_numpy()])],
        np.concatenate([part.rows for part in parts])[picks],
        values[picks] if len(values) else values,
    )
