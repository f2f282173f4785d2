"""Bringing the catalog in line with one folder's listing. Only what has changed is read."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from picmesh.errors import BadInput, Unavailable
from picmesh.locations import child
from picmesh.originals import cause_of, checksum, read_chunks, read_start
from picmesh.v1.service_pb2 import Text
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.ingest.listing import Listing
from picmesh_gateway.ingest.recognition import (
    SNIFF_BYTES,
    looks_like_picture,
    named_as_picture,
    pair_raws,
)
from picmesh_gateway.ingest.sidecars import (
    MAX_SIDECAR_BYTES,
    named_as_sidecar,
    pair_sidecars,
    read_sidecar,
)

MAX_FILE_BYTES = 4 * 10**9


@dataclass
class Reconciler:
    listing: Listing
    known: Mapping[str, Occurrence]
    """By location."""
    settle_seconds: float = 0
    """A file that changed more recently may still be being copied, and is left for later."""

    sizes: dict[str, int] = field(default_factory=dict)
    """Of the files that were read, by id."""
    unsettled: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        listing = self.listing
        self._pictures = sorted(filter(self._is_picture, listing.files))
        self._twins = {} if listing.only else pair_raws(self._pictures)
        self._sidecars = pair_sidecars(self._pictures, listing.files)
        self.names = [name for name in self._pictures if listing.only in (None, name)]

    def lost(self) -> list[Occurrence]:
        present = {self._location(name) for name in (*self.names, *self.listing.unseen)}
        only = self.listing.only and self._location(self.listing.only)
        return [o for at, o in self.known.items() if at not in present and only in (None, at)]

    def changes(self) -> Iterator[Occurrence]:
        """The occurrences that are new or different. A RAW file comes after its twin."""
        file_ids: dict[str, str | None] = {}
        for name in sorted(self.names, key=self._twins.__contains__):
            before = self.known.get(self._location(name))
            now = self._examine(name, before, file_ids.get(self._twins.get(name, "")))
            file_ids[name] = now.file_id if now else None
            if now and now != before:
                yield now

    def _location(self, name: str) -> str:
        return child(self.listing.folder, name)

    def _is_picture(self, name: str) -> bool:
        if named_as_picture(name):
            return True
        known = self.known.get(location := self._location(name))
        if known and known.stamp == self.listing.files[name].stamp:
            return True
        # There may be a sidecar for every picture, and opening each would slow a rescan.
        if named_as_sidecar(name) or not self.listing.files[name].size:
            return False
        try:
            return looks_like_picture(read_start(location, SNIFF_BYTES))
        except (OSError, Unavailable):
            return known is not None

    def _examine(self, name: str, before: Occurrence | None, twin: str | None) -> Occurrence | None:
        files, sidecars = self.listing.files, self._sidecars.get(name, [])
        stamp = f"twin of {twin}" if twin else files[name].stamp
        sidecar_stamp = " ".join(files[sidecar].stamp for sidecar in sidecars)
        if before and (before.stamp, before.sidecar_stamp) == (stamp, sidecar_stamp):
            return before
        if any(
            abs(time.time() - files[n].changed_at) < self.settle_seconds for n in (name, *sidecars)
        ):
            self.unsettled.add(self._location(name))
            return before

        location = self._location(name)
        now = before or Occurrence(location, self.listing.folder)
        if now.stamp != stamp:
            try:
                file_id = twin or self._identify(name)
            except (OSError, Unavailable, BadInput) as error:
                # Without a stamp it is tried again. Until then, what was known of it stands.
                return replace(now, stamp=None, problem=f"cannot read the file: {cause_of(error)}")
            removed = now.removed and file_id == now.file_id
            original = None if twin else location
            now = replace(now, file_id=file_id, original=original, stamp=stamp, removed=removed)
        if now.removed:
            return replace(now, sidecar_stamp=sidecar_stamp)
        texts, problem = self._read_sidecars(sidecars)
        return replace(
            now, texts=texts, problem=problem, sidecar_stamp=None if problem else sidecar_stamp
        )

    def _identify(self, name: str) -> str:
        if self.listing.files[name].size > MAX_FILE_BYTES:
            raise BadInput(f"it is over the limit of {MAX_FILE_BYTES // 10**9} GB")
        file_id, self.sizes[file_id] = checksum(read_chunks(self._location(name)))
        return file_id

    def _read_sidecars(self, names: list[str]) -> tuple[list[Text], str | None]:
        texts, problems = [], []
        for name in (name for name in names if self.listing.files[name].size):
            try:
                texts += read_sidecar(name, read_start(self._location(name), MAX_SIDECAR_BYTES + 1))
            except (OSError, Unavailable, BadInput) as error:
                problems.append(f"cannot read the sidecar {name}: {cause_of(error)}")
        return texts, "; ".join(problems).encode(errors="backslashreplace").decode() or None
