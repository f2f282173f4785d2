"""Keeping the catalog's groups of near copies current. Only the indexer does it."""

from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache

from sqlalchemy import Connection

from picmesh_gateway.catalog import copies, images, records
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.copies.comparison import is_copy, prepare
from picmesh_gateway.copies.likeness import Likenesses, Resemblance, describe, middle_of
from picmesh_gateway.library import Library

MAX_COMPARISONS = 3  # for one newcomer; scanned pages all resemble each other


class Grouper:
    def __init__(self, library: Library) -> None:
        self._catalog = library.catalog
        self._likenesses: Likenesses | None = None
        self._pixels = lru_cache(maxsize=32)(lambda name: prepare(library.blobs.get(name)))

    def update(self, image_ids: Collection[str]) -> None:
        """File the newcomers among these pictures, and take out those that have left.

        Other pictures whose group changes are touched. These are about to be indexed anyway.
        """
        with self._catalog.read() as connection:
            unsettled = records.load(connection, copies.unsettled(connection, image_ids)).values()
        middles: dict[str, bytes | None] = {r.id: None for r in unsettled if not r.searchable}
        pairs: list[tuple[str, str]] = []
        for record in (record for record in unsettled if record.searchable):
            middles[record.id] = b""
            fingerprint = record.picture.fingerprint if record.picture else b""
            if (windows := describe(fingerprint)) is not None:
                known, middle = self._known(), middle_of(windows)
                pairs += self._copies_of(record, known.resembling(windows), pairs)
                known.add([(record.id, middle)])
                middles[record.id] = middle
        if middles:
            with self._catalog.write() as connection:
                images.set_column(connection, "middle", middles)
                left = [image_id for image_id, middle in middles.items() if middle is None]
                changed = _regroup(connection, pairs, left)
                images.touch(connection, changed.difference(image_ids))

    def _known(self) -> Likenesses:
        if self._likenesses is None:
            self._likenesses = Likenesses()
            with self._catalog.read() as connection:
                for batch in batches(copies.middles(connection), 200_000):
                    self._likenesses.add(batch)
        return self._likenesses

    def _copies_of(
        self, record: Record, resemblances: list[Resemblance], pairs: list[tuple[str, str]]
    ) -> list[tuple[str, str]]:
        """Pairs of `record` and a copy, from as many different groups as there are."""
        if not resemblances:
            return []
        with self._catalog.read() as connection:
            others = copies.standing(connection, [each.image_id for each in resemblances[:30]])
        joined = dict(pairs)  # in this batch, and so not yet in the catalog
        found: list[tuple[str, str]] = []
        tried: set[str] = set()
        for each in (each for each in resemblances if each.image_id in others.keys() - {record.id}):
            preview, best = others[each.image_id]
            group = joined.get(each.image_id, best or each.image_id)
            if group in tried or len(tried) == MAX_COMPARISONS:
                continue
            tried.add(group)
            try:
                if preview == record.preview or is_copy(
                    self._pixels(record.preview), self._pixels(preview), each.window
                ):
                    found.append((record.id, group))
            except OSError:  # a lost or damaged preview must not stop the indexer
                continue
        return found


def _regroup(connection: Connection, pairs: Iterable[tuple[str, str]], left: list[str]) -> set[str]:
    """Join the groups of each pair, drop `left` from theirs, and return whose group changed."""
    links = list(pairs)
    before = copies.groups_of(connection, {*left, *(i for pair in links for i in pair)})
    links += [(member, best) for member, best in before.items() if best]
    after: dict[str, str | None] = dict.fromkeys(before)
    for group in _components(links):
        if len(members := group.difference(left).intersection(before)) > 1:
            # One that already has a better copy beside it cannot be the best.
            rivals = [
                each for each in members if before[each] == each or before[each] not in members
            ]
            after |= dict.fromkeys(members, max(records.stream(connection, rivals), key=_merit).id)
    changed = {image_id: best for image_id, best in after.items() if best != before[image_id]}
    images.set_column(connection, "best_copy", changed)
    return set(changed)


def _components(links: Iterable[tuple[str, str]]) -> Iterator[set[str]]:
    group_of: dict[str, set[str]] = {}
    for pair in links:
        smaller, larger = sorted((group_of.setdefault(i, {i}) for i in pair), key=len)
        if smaller is not larger:
            larger |= smaller
            group_of |= dict.fromkeys(smaller, larger)
    return iter({id(group): group for group in group_of.values()}.values())


def _merit(record: Record) -> tuple[int, int, str]:
    picture = record.picture
    return picture.width * picture.height if picture else 0, record.size, record.id
