"""Writing to the index, and keeping it quick. For the lock's holder only."""

import math
import uuid
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Self

import lancedb
import pyarrow as pa
from lancedb.index import FTS, BTree, IvfRq, LabelList

from picmesh_gateway.catalog.records import Record
from picmesh_gateway.index import rows, sql
from picmesh_gateway.index.rows import Layout
from picmesh_gateway.index.scope import Scope
from picmesh_gateway.index.store import Edition, index_errors

EXACT_UP_TO = 20_000  # rows; below it, scanning every vector is as quick as an index
KEEP_OLD_VERSIONS = timedelta(seconds=60)  # for searches that began on them


class TableWriter:
    """Whatever it does to the library's table, it does to the visitors' table too."""

    def __init__(self, database: lancedb.DBConnection, edition: Edition) -> None:
        self._edition = edition
        with index_errors():
            self._table = database.open_table(edition.table)
        self._public = edition.public and TableWriter(database, edition.public)
        self.commits = 0  # since the last upkeep

    @classmethod
    def create(
        cls,
        database: lancedb.DBConnection,
        layout: Layout,
        numbers: Sequence[str],
        offer: Scope | None = None,
    ) -> Self:
        public = replace(_new_table(database, layout, numbers), scope=offer) if offer else None
        return cls(database, replace(_new_table(database, layout, numbers), public=public))

    @property
    def edition(self) -> Edition:
        public = self._public.edition if self._public else None
        with index_errors():
            return replace(self._edition, version=self._table.version, public=public)

    def add_numbers(self, numbers: Sequence[str]) -> None:
        if self._public:
            self._public.add_numbers(numbers)
        if set(numbers) <= set(self._edition.numbers):
            return
        with index_errors():
            present = self._table.schema.names
            if new := [c for c in map(rows.number_column, numbers) if c not in present]:
                self._table.add_columns([pa.field(column, pa.float64()) for column in new])
        self._edition = replace(self._edition, numbers=tuple({*self._edition.numbers, *numbers}))

    def write(
        self, batch: Sequence[Record], roots: Sequence[str], *, all_new: bool = False
    ) -> None:
        if self._public and (offer := self._edition.offer):
            if shown := [offer.narrow(record) for record in batch if offer.shows(record)]:
                self._public.write(shown, (), all_new=all_new)
            if len(shown) < len(batch) and not all_new:
                self._public.delete([record.id for record in batch if not offer.shows(record)])
        fields = {text.field for record in batch for text in record.texts}
        text_fields = tuple(sorted(fields.union(self._edition.text_fields)))
        self._edition = replace(self._edition, text_fields=text_fields)
        made = [rows.make_row(record, roots, self._edition.layout) for record in batch]
        data = pa.Table.from_pylist(made, schema=self._table.schema)
        with index_errors():
            # A picture is searchable before it has a vector; LanceDB calls a null one "bad".
            if all_new:
                self._table.add(data, on_bad_vectors="null")
            else:
                merge = self._table.merge_insert("id").when_matched_update_all()
                merge.when_not_matched_insert_all().execute(data, on_bad_vectors="null")
        self.commits += 1

    def delete(self, ids: Collection[str]) -> None:
        if self._public:
            self._public.delete(ids)
        with index_errors():
            self._table.delete(sql.among(ids))
        self.commits += 1

    def upkeep(self) -> None:
        """Merge small commits, bring the indices up to date, and prune old versions."""
        if self._public:
            self._public.upkeep()
        with index_errors():
            self._table.optimize(
                cleanup_older_than=KEEP_OLD_VERSIONS,
                # Small fragments, so that adding to a large table does not keep rewriting it.
                compaction_options={"target_rows_per_fragment": 16_384},
            )
            count = self._table.count_rows(sql.tagged(rows.HAS_VECTOR))
            if count > max(EXACT_UP_TO, 4 * self._edition.trained_rows):
                partitions = round(math.sqrt(count) / 8)
                config = IvfRq(distance_type="dot", num_partitions=partitions, max_iterations=10)
                self._table.create_index("vector", config=config)
                # Beside an indexed tag, a number without an index is fetched row by row.
                for column in self._table.schema:
                    if pa.types.is_float64(column.type):
                        self._table.create_index(column.name, config=BTree())
                self._edition = replace(self._edition, trained_rows=count)
        self.commits = 0


def _new_table(database: lancedb.DBConnection, layout: Layout, numbers: Sequence[str]) -> Edition:
    name = f"pictures-{uuid.uuid4().hex[:12]}"
    # Text arrives as tokens already, so LanceDB only splits it at spaces.
    split_only = FTS(
        base_tokenizer="whitespace",
        lower_case=False,
        stem=False,
        remove_stop_words=False,
        ascii_folding=False,
        max_token_length=None,
    )
    with index_errors():
        table = database.create_table(name, schema=rows.schema(layout, numbers))
        table.create_index("id", config=BTree())
        table.create_index("tags", config=LabelList())
        table.create_index("stems", config=split_only)
        table.create_index("names", config=split_only)
    return Edition(name, 0, layout, tuple(numbers))
