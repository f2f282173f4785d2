"""The groups of copies, as users see them."""

from collections.abc import Iterator

from picmesh_gateway.catalog import copies, records, sources
from picmesh_gateway.catalog.database import batches
from picmesh_gateway.library import Library
from picmesh_gateway.views import Copy, summarise


def duplicate_groups(library: Library, offset: int = 0) -> Iterator[list[Copy]]:
    """Each group's pictures, the largest first. A picture's exact copies are its locations."""
    with library.catalog.read() as connection:
        groups = list(copies.every_group(connection))[offset:]
    for batch in batches(groups, 200):
        with library.catalog.read() as connection:
            known_sources = sources.load(connection)
            ids = [image_id for group in batch for image_id in group]
            found = {record.id: record for record in records.stream(connection, ids)}
        for group in batch:
            members = [found[i] for i in group if i in found and found[i].searchable]
            # One picture of a web site on several of its pages is no copy.
            if sum(len(record.places) for record in members) > 1:
                yield [Copy(**summarise(r, known_sources, most=None), size=r.size) for r in members]
