"""Rows turned into columns, and those as one Arrow table. Pure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from picmesh_gateway.index.arrays import Mask
from picmesh_gateway.index.postings import Postings, invert, unite
from picmesh_gateway.index.rows import Row

_USUAL_ENTRIES = 200
_SETS = ("names", "tags", "shown", "order")
_SEQUENCES = ("words", "stems", "fielded")  # each entry's value is its position


@dataclass(frozen=True)
class Columns:
    ids: pa.Array
    places: pa.Array
    place_ranks: NDArray[np.int32]
    numbers: dict[str, NDArray[np.float64]]
    """NaN where a row has no value. A column in which no row has one may be missing."""
    postings: dict[str, Postings]
    """By the name of the row's field."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def bulk(self) -> int:
        """How many usual rows take as much memory as one of these, whose texts may be long."""
        entries = sum(len(postings.rows) for postings in self.postings.values())
        return max(1, entries // (_USUAL_ENTRIES * len(self)))

    def number(self, column: str) -> NDArray[np.float64]:
        return self.numbers.get(column, np.broadcast_to(np.nan, len(self)))

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        postings = {name: invert([getattr(row, name) for row in rows]) for name in _SETS}
        for name in _SEQUENCES:
            runs = [getattr(row, name) for row in rows]
            postings[name] = invert(runs, (range(len(run)) for run in runs))
        weights = [row.weights for row in rows]
        postings["weights"] = invert(weights, (each.values() for each in weights))
        postings["id"] = invert([[row.id] for row in rows])
        places = pa.array([row.place for row in rows], pa.large_string())
        numbers = {
            name: np.array([row.numbers.get(name, np.nan) for row in rows], np.float64)
            for name in {name for row in rows for name in row.numbers}
        }
        ids = pa.array([row.id for row in rows], pa.string())
        return cls(ids, places, _ranks(places), numbers, postings)

    @classmethod
    def joined(cls, parts: Sequence[tuple["Columns", Mask]]) -> Self:
        """The rows that each part's mask keeps, one after the other."""
        firsts = list(accumulate((int(kept.sum()) for _, kept in parts), initial=0))
        postings = {
            name: unite(
                [c.postings[name].moved(kept, firsts[n]) for n, (c, kept) in enumerate(parts)]
            )
            for name in parts[0][0].postings
        }
        numbers = {
            name: np.concatenate([part.number(name)[kept] for part, kept in parts])
            for name in {name for part, _ in parts for name in part.numbers}
        }
        ids = pa.concat_arrays([part.ids.filter(kept) for part, kept in parts])
        places = pa.concat_arrays([part.places.filter(kept) for part, kept in parts])
        return cls(ids, places, _ranks(places), numbers, postings)

    def to_table(self) -> pa.Table:
        """A table of one row, in which each cell is a whole array: they differ in length."""
        arrays = {"ids": self.ids, "places": self.places, "place_ranks": self.place_ranks}
        arrays |= {f"numbers/{name}": values for name, values in self.numbers.items()}
        for name, postings in self.postings.items():
            arrays |= {f"{part}/{name}": values for part, values in postings._asdict().items()}
        cells = {name: pa.LargeListArray.from_arrays([0, len(a)], a) for name, a in arrays.items()}
        return pa.table(cells)

    @classmethod
    def from_table(cls, table: pa.Table) -> Self:
        """Views of `table`, without a copy."""
        arrays = {name: table[name].chunk(0).values for name in table.column_names}

        def names(kind: str) -> list[str]:
            return [name.removeprefix(kind) for name in arrays if name.startswith(kind)]

        return cls(
            arrays["ids"],
            arrays["places"],
            arrays["place_ranks"].to_numpy(),
            {name: arrays[f"numbers/{name}"].to_numpy() for name in names("numbers/")},
            {
                name: Postings(
                    arrays[f"terms/{name}"],
                    *(arrays[f"{part}/{name}"].to_numpy() for part in Postings._fields[1:]),
                )
                for name in names("terms/")
            },
        )


def _ranks(texts: pa.Array) -> NDArray[np.int32]:
    ranks: NDArray[np.int32] = pc.rank(texts).cast(pa.int32()).to_numpy()
    return ranks
