"""Writing to the index. For the lock's holder only."""

import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from picmesh_gateway.catalog.records import Record
from picmesh_gateway.index.arrays import Mask
from picmesh_gateway.index.columns import Columns
from picmesh_gateway.index.edition import Edition
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.merging import plan_merges
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.index.rows import Layout, make_row
from picmesh_gateway.index.scope import Scope
from picmesh_gateway.index.segment import Segment
from picmesh_gateway.index.sketch import Vectors
from picmesh_gateway.index.snapshot import Snapshot

Part = tuple[Segment, Mask]
"""A segment, and which of its rows are alive."""


class IndexWriter:
    """It only adds files. Nothing that it does counts until `edition` is in the catalog.

    Whatever it does to the library's index, it does to the visitors' too.
    """

    def __init__(self, files: Files, edition: Edition) -> None:
        self._files, self._edition = files, edition
        self._index = IndexReader(files).open(edition)
        self._public = edition.public and IndexWriter(files, edition.public)

    @classmethod
    def create(cls, files: Files, layout: Layout, offer: Scope | None) -> Self:
        name = uuid.uuid4().hex
        public = Edition(name, layout, scope=offer) if offer else None
        return cls(files, Edition(name, layout, public=public))

    @property
    def edition(self) -> Edition:
        return replace(self._edition, public=self._public.edition if self._public else None)

    def verify(self) -> None:
        if self._public:
            self._public.verify()
        for segment in self._index.segments:
            segment.verify()

    def name_numbers(self, numbers: Iterable[str]) -> None:
        if self._public:
            self._public.name_numbers(numbers)
        self._edition = replace(self._edition, numbers=_with(self._edition.numbers, numbers))

    def write(self, batch: Sequence[Record], roots: Sequence[str], gone: Collection[str]) -> None:
        """Add or replace the rows of `batch`, and remove those with the ids `gone`."""
        index, edition = self._index, self._edition
        replaced = [*gone, *(record.id for record in batch)]
        if self._public and (offer := edition.offer):
            self._public.write([offer.narrow(r) for r in batch if offer.shows(r)], (), replaced)
        alive = index.alive & ~index.among(replaced)
        if not batch and np.array_equal(alive, index.alive):
            return
        parts = [(segment, alive[span]) for segment, span in index.parts if alive[span].any()]
        if batch:
            parts.append(self._added(batch, roots))
        parts = self._tidied(parts)
        alive = np.concatenate([np.empty(0, bool), *(kept for _, kept in parts)])
        dead = np.flatnonzero(~alive).astype("<i8")
        self._edition = replace(
            edition,
            segments=tuple(segment.names for segment, _ in parts),
            dead=self._files.save("dead", lambda f: f.write(dead.data)).name if len(dead) else None,
            text_fields=_with(edition.text_fields, (t.field for r in batch for t in r.texts)),
            describers=_with(edition.describers, (name for r in batch for name in r.describers)),
        )
        self._index = Snapshot(self._edition, [segment for segment, _ in parts], alive)

    def _added(self, batch: Sequence[Record], roots: Sequence[str]) -> Part:
        layout = self._edition.layout
        rows = [make_row(record, roots, layout) for record in batch]
        none = bytes(2 * layout.dimensions)
        vectors = np.frombuffer(b"".join(row.vector or none for row in rows), "<f2")
        return self._saved(Columns.of(rows), [vectors])

    def _tidied(self, parts: list[Part]) -> list[Part]:
        bulks = [segment.columns.bulk for segment, _ in parts]
        groups = plan_merges(
            [bulk * len(kept) for bulk, (_, kept) in zip(bulks, parts, strict=True)],
            [bulk * int(kept.sum()) for bulk, (_, kept) in zip(bulks, parts, strict=True)],
        )
        merged = [self._merged([parts[number] for number in group]) for group in groups]
        taken = {number for group in groups for number in group}
        return [part for number, part in enumerate(parts) if number not in taken] + merged

    def _merged(self, parts: Sequence[Part]) -> Part:
        for segment, _ in parts:
            segment.verify()  # or damage would be copied, and given a sound checksum
        columns = Columns.joined([(segment.columns, kept) for segment, kept in parts])
        return self._saved(columns, _living_vectors(parts))

    def _saved(self, columns: Columns, vectors: Iterable[Vectors]) -> Part:
        segment = Segment.save(self._files, columns, vectors, self._edition.layout.dimensions)
        return segment, np.ones(len(segment), bool)


def _living_vectors(parts: Iterable[Part]) -> Iterator[Vectors]:
    for segment, kept in parts:
        for start in range(0, len(segment), 8192):
            yield segment.vectors[start : start + 8192][kept[start : start + 8192]].ravel()
        segment.release()


def _with(names: Iterable[str], more: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({*names, *more}))
