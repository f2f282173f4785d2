"""Reading one edition of the index. Every `where` is applied before any limit."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from lancedb.query import FullTextOperator, MatchQuery
from numpy.typing import NDArray

from picmesh_gateway.index import rows, sql
from picmesh_gateway.index.sql import Condition
from picmesh_gateway.index.store import Edition, index_errors

MAX_MATCHES = 10_000


class IndexReader:
    def __init__(self, database: lancedb.DBConnection) -> None:
        self._database = database
        self.open = lru_cache(maxsize=4)(self._open)

    def _open(self, edition: Edition) -> "Snapshot":
        with index_errors():
            return Snapshot(
                self._database.open_table(edition.table, version=edition.version), edition
            )


class Snapshot:
    def __init__(self, table: lancedb.table.Table, edition: Edition) -> None:
        self._table = table
        self.edition = edition

    def count(self, where: Condition) -> int:
        with index_errors():
            return int(self._table.count_rows(where or None))

    def nearest(
        self, vector: NDArray[np.float32], where: Condition, limit: int
    ) -> dict[str, float]:
        """The largest dot products with `vector`, by id."""
        query = self._near(vector)
        if self.edition.trained_rows:
            # Words lie far from all pictures, so their best matches are spread over the partitions.
            # Every partition is read, at one bit a dimension, and the leaders are scored exactly.
            query = query.nprobes(4096).refine_factor(max(2, 400 // limit))
        return _dot_products(query, where, limit)

    def similarities(self, vector: NDArray[np.float32], ids: Collection[str]) -> dict[str, float]:
        """The dot product with `vector` of each of `ids` that has a vector."""
        if not ids:
            return {}
        return _dot_products(self._near(vector).bypass_vector_index(), sql.among(ids), len(ids))

    def _near(self, vector: NDArray[np.float32]) -> Any:
        return self._table.search(vector, vector_column_name="vector").distance_type("dot")

    def bm25(
        self, stems: Sequence[str], where: Condition, *, every: bool = False
    ) -> dict[str, float]:
        """The best matches for any of `stems`, or for `every` one of them."""
        operator = FullTextOperator.AND if every else FullTextOperator.OR
        query = self._table.search(MatchQuery(" ".join(stems), "stems", operator=operator))
        found = _fetch(query, where, ["id", "_score"], MAX_MATCHES)
        return _by_id(found, found["_score"])

    def weighted_bm25(
        self, stems: Sequence[str], where: Condition
    ) -> tuple[dict[str, float], dict[str, float]]:
        """`bm25`, and the mean weight of `stems` in each match where a service weighed any."""
        query = self._table.search(MatchQuery(" ".join(stems), "stems"))
        found = _fetch(query, where, ["id", "weights", "_score"], MAX_MATCHES)
        weighed = found.drop_null()
        total, count = np.zeros((2, len(weighed)))
        for stem in stems[:16]:
            match = pc.extract_regex(weighed["weights"], rf" \Q{stem}\E=(?P<weight>\S+)")
            weight = pc.struct_field(match, 0).cast(pa.float32()).to_numpy()
            total, count = total + np.nan_to_num(weight), count + ~np.isnan(weight)
        means = pa.array(np.where(count, total / np.maximum(count, 1), 1))
        return _by_id(found, found["_score"]), _by_id(weighed, means)

    def vectors(self, ids: Collection[str]) -> dict[str, NDArray[np.float32]]:
        found = self.columns(sql.among(ids), "id", "vector").drop_null()
        flat = found["vector"].combine_chunks().flatten().to_numpy().astype(np.float32)
        matrix = flat.reshape(-1, self.edition.layout.dimensions)
        return dict(zip(found["id"].to_pylist(), matrix, strict=True))

    @cached_property
    def has_copies(self) -> bool:
        return self.count(sql.tagged(rows.HAS_COPIES)) > 0

    def named(self, names: Collection[str], where: Condition) -> dict[str, set[str]]:
        """The ids under each of `names` that occurs."""
        query = self._table.search(MatchQuery(" ".join(names), "names"))
        holders = defaultdict(set)
        for row in _fetch(query, where, ["id", "names", "_score"], MAX_MATCHES).to_pylist():
            for name in set(row["names"].split()).intersection(names):
                holders[name].add(row["id"])
        return holders

    def ordered(
        self, where: Condition, column: str, descending: bool, offset: int, limit: int
    ) -> list[str]:
        """A page of ids, by `column`. Rows without a value come last."""
        order = [(column, "desc" if descending else "asc")]
        order += [(tie, "asc") for tie in ("place", "id") if tie != column]
        query = self._table.search().order_by(order).offset(offset)
        ids: list[str] = _fetch(query, where, ["id"], limit)["id"].to_pylist()
        return ids

    def columns(self, where: Condition, *names: str) -> pa.Table:
        return _fetch(self._table.search(), where, list(names), None)

    def values(self, where: Condition, field: str) -> pa.Table:
        """A row (id, value) for each value under `field`, each picture's first value first."""
        table = self.columns(sql.all_of([where, sql.tagged(rows.presence(field))]), "id", "shown")
        shown = table["shown"].combine_chunks()
        prefix = field + rows.VALUE_MARK
        flat = pa.table(
            {"id": table["id"].take(pc.list_parent_indices(shown)), "value": shown.flatten()}
        )
        flat = flat.filter(pc.starts_with(flat["value"], prefix))
        return flat.set_column(1, "value", pc.utf8_slice_codeunits(flat["value"], len(prefix)))

    def verify(self) -> None:
        """Read all the data and use every index. Raises `IndexUnreadable` if any is damaged."""
        with index_errors():
            for _ in self._table.search().limit(None).to_batches():
                pass
        probe = sql.any_of([sql.tagged(rows.HAS_VECTOR), sql.among(["0"])])
        self.nearest(np.ones(self.edition.layout.dimensions, np.float32), probe, 1)
        self.bm25(["jpg"], probe)
        self.named(["jpg"], probe)


def _fetch(query: Any, where: Condition, columns: list[str], limit: int | None) -> pa.Table:
    with index_errors():
        return (query.where(where) if where else query).select(columns).limit(limit).to_arrow()


def _dot_products(query: Any, where: Condition, limit: int) -> dict[str, float]:
    """LanceDB's "dot" distance is one minus the product."""
    found = _fetch(query, where, ["id", "_distance"], limit)
    return _by_id(found, pc.subtract(1, found["_distance"]))


def _by_id(table: pa.Table, values: pa.ChunkedArray) -> dict[str, float]:
    return dict(zip(table["id"].to_pylist(), values.to_pylist(), strict=True))
