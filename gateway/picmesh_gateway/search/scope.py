"""A search that sees only some sources, and only what is harmless to show: for visitors."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from picmesh.locations import within
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.index import rows, sql
from picmesh_gateway.index.sql import Condition

# What describes a picture, as against where it is kept, where it was taken, or a table's notes.
PUBLIC_TEXTS = frozenset(
    [
        "caption",
        "title",
        "keywords",
        "creator",
        "rights",
        "alt",
        "link_text",
        "heading",
        "page_title",
    ]
)


@dataclass(frozen=True)
class Scope:
    folders: Collection[str] = ()
    """Locations of folders or S3 prefixes."""
    sites: Collection[str] = ()
    """Hosts, each with its port if its pages' URLs have one."""

    def condition(self) -> Condition:
        tags = [*map(rows.origin, self.folders), *map(rows.origin, self.sites)]
        return sql.tagged(*tags) if tags else sql.NOTHING

    def admits(self, occurrence: Occurrence) -> bool:
        if occurrence.page:
            return urlsplit(occurrence.page).netloc in self.sites
        return any(within(occurrence.location, folder) for folder in self.folders)

    def narrow(self, record: Record) -> Record:
        """The record as if the picture had been found nowhere else."""
        return replace(record, occurrences=list(filter(self.admits, record.occurrences)))
