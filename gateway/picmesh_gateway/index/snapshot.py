"""One edition of the index, with its rows numbered across its segments."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from picmesh_gateway.index import rows
from picmesh_gateway.index.arrays import Floats, Mask, Rows
from picmesh_gateway.index.edition import Edition
from picmesh_gateway.index.postings import exactly
from picmesh_gateway.index.segment import Segment


class Entries(NamedTuple):
    """Where one term occurs, by ascending row. Dead rows are among them."""

    rows: Rows
    values: NDArray[np.int32]


class Snapshot:
    """The masks that it gives may hold dead rows, so a search starts from `alive`."""

    def __init__(self, edition: Edition, segments: Sequence[Segment], alive: Mask) -> None:
        self.edition, self.segments, self.alive = edition, segments, alive
        alive.flags.writeable = False  # every search shares it
        self._ends = list(accumulate(map(len, segments), initial=0))
        self.parts = list(zip(segments, map(slice, self._ends, self._ends[1:]), strict=True))
        """Each segment, with the span of its rows."""

    def __len__(self) -> int:
        return len(self.alive)

    def mask(self, some: Rows | Sequence[int] = ()) -> Mask:
        mask = np.zeros(len(self), bool)
        mask[np.asarray(some, np.intp)] = True
        return mask

    def holding(self, column: str, terms: Iterable[str]) -> Mask:
        """The rows that hold any of `terms`."""
        mask, bounds = self.mask(), exactly(terms)
        for segment, span in self.parts:
            postings = segment.columns.postings[column]
            for entries in postings.spans(bounds):
                if entries.start < entries.stop:
                    mask[span][postings.rows[entries]] = True
        return mask

    def tagged(self, *tags: str) -> Mask:
        return self.holding("tags", tags)

    def among(self, ids: Iterable[str]) -> Mask:
        return self.holding("id", ids) & self.alive

    def entries(self, column: str, terms: Sequence[str]) -> list[Entries]:
        """Those of each term."""
        bounds, none = exactly(terms), np.empty(0, np.int32)
        found = [([np.empty(0, np.intp)], [none]) for _ in terms]
        for segment, span in self.parts:
            postings, first = segment.columns.postings[column], np.intp(span.start)
            for (numbers, values), entries in zip(found, postings.spans(bounds), strict=True):
                if entries.start < entries.stop:
                    numbers.append(postings.rows[entries] + first)
                    values.append(postings.values[entries])
        return [
            Entries(np.concatenate(numbers), np.concatenate(values)) for numbers, values in found
        ]

    def in_sequence(self, column: str, terms: Sequence[str]) -> Mask:
        """The rows that hold `terms` one directly after the other."""
        if len(terms) == 1:
            return self.holding(column, terms)
        distinct = list(dict.fromkeys(terms))
        found = dict(zip(distinct, self.entries(column, distinct), strict=True))
        # As row and position in one number, which then ascends.
        spots = {term: (each.rows << 32) + each.values for term, each in found.items()}
        (lead, rarest), *others = sorted(enumerate(terms), key=lambda pair: len(spots[pair[1]]))
        matches = spots[rarest]
        for position, term in others:
            wanted = matches + (position - lead)
            matches = matches[
                spots[term].take(spots[term].searchsorted(wanted), mode="clip") == wanted
            ]
        return self.mask(matches >> 32)

    def passing(self, column: str, test: Callable[[Floats], Mask]) -> Mask:
        """The rows whose number passes `test`. It is given NaN for those that have none."""
        return _joined(test(segment.columns.number(column)) for segment in self.segments)

    def showing_number(self, field: str, test: Callable[[Floats], Mask]) -> Mask:
        """The rows in which a value of a text field reads as a number that passes `test`."""
        mask = self.mask()
        for segment, span in self.parts:
            holders, numbers = segment.shown_numbers(field)
            mask[span][holders[test(numbers)]] = True
        return mask

    @cached_property
    def has_vector(self) -> Mask:
        return _joined(segment.has_vector for segment in self.segments)

    @cached_property
    def lengths(self) -> Floats:
        """Each row's number of stems, as a share of the living rows' mean."""
        lengths = [segment.columns.number(rows.LENGTH) for segment in self.segments]
        joined: Floats = np.concatenate(lengths, dtype=np.float32)
        return joined / np.float32(joined.mean(where=self.alive, dtype=np.float64))

    @cached_property
    def copies(self) -> tuple[Rows, Floats]:
        """The living rows that have near copies, and their groups: by group, the best first."""
        members = np.flatnonzero(self.tagged(rows.HAS_COPIES) & self.alive)
        groups, sizes = self.numbers(rows.GROUP, members), self.numbers("size", members)
        order = np.lexsort((-sizes, self.tagged(rows.LESSER_COPY)[members], groups))
        return members[order], groups[order]

    def ids(self, some: Rows) -> list[str]:
        ids = np.empty(len(some), object)
        for segment, picked, local in self._by_segment(some):
            ids[picked] = segment.columns.ids.take(pa.array(local)).to_numpy(zero_copy_only=False)
        listed: list[str] = ids.tolist()
        return listed

    def numbers(self, column: str, some: Rows) -> Floats:
        numbers = np.empty(len(some))
        for segment, picked, local in self._by_segment(some):
            numbers[picked] = segment.columns.number(column)[local]
        return numbers

    def vectors(self, some: Rows) -> NDArray[np.float16]:
        """Zeros for a row that has none."""
        vectors = np.empty((len(some), self.edition.layout.dimensions), "<f2")
        for segment, picked, local in self._by_segment(some):
            vectors[picked] = segment.vectors[local]
        return vectors

    def dot_products(self, vector: Floats, some: Rows) -> Floats:
        """Exact, and NaN for a row that has no vector."""
        products = np.empty(len(some), np.float32)
        for segment, picked, local in self._by_segment(some):
            products[picked] = segment.dot_products(vector, local)
        return np.where(self.has_vector[some], products, np.nan)

    def _by_segment(self, some: Rows) -> Iterator[tuple[Segment, Rows, Rows]]:
        """For each segment that has any of the rows: their places in `some`, and in it."""
        order = np.argsort(some, kind="stable")
        cuts = pairwise(np.searchsorted(some[order], self._ends).tolist())
        for (segment, span), (first, last) in zip(self.parts, cuts, strict=True):
            if first < last:
                yield segment, order[first:last], some[order[first:last]] - span.start


def _joined(masks: Iterable[Mask]) -> Mask:
    return np.concatenate([np.empty(0, bool), *masks])
