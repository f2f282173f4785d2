"""The groups of copies, as users see them."""

from collections.abc import Generator
from itertools import chain

from picmesh_gateway.catalog import copies, records, sources
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.index.edition import read_edition
from picmesh_gateway.library import Library
from picmesh_gateway.views import Copy, summarise


def duplicate_groups(library: Library, after: str = "") -> Generator[list[Copy], None, None]:
    """Each group's pictures, the largest first. A picture's exact copies are its locations.

    They come in the order of their first pictures' ids, from the one `after`.
    """
    with library.catalog.read() as connection:
        known_sources, edition = sources.load(connection), read_edition(connection)
        for batch in batches(copies.groups_after(connection, after), 50):
            found: dict[str, Record] = {}
            for ids in batches(chain.from_iterable(batch)):
                found |= records.load(connection, ids, edition.describers if edition else None)
            # A group whose best picture has just gone is about to be formed anew.
            for group in (group for group in batch if found[group[0]].searchable):
                members = [found[i] for i in group if found[i].searchable]
                # One picture of a web site on several of its pages is no copy.
                if sum(len(record.places) for record in members) > 1:
                    yield [
                        Copy(**summarise(r, known_sources, most=None), size=r.size) for r in members
                    ]
