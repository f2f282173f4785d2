"""`/copies`, and one picture's copies."""

from contextlib import closing
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from picmesh_gateway.catalog import copies, records, sources
from picmesh_gateway.copies.listing import duplicate_groups
from picmesh_gateway.http.context import Given
from picmesh_gateway.views import Copy, summarise

router = APIRouter(tags=["copies"])

After = Annotated[
    str, Query(pattern="^[0-9a-f]{0,64}$", description="The `next` of the page before.")
]


class Groups(BaseModel):
    groups: list[list[Copy]] = Field(
        description="In each, the best picture is first. Exact copies are one picture's locations."
    )
    next: str | None


@router.get("/copies")
def list_groups(
    gateway: Given, cursor: After = "", limit: Annotated[int, Query(ge=1, le=200)] = 20
) -> Groups:
    """The groups of pictures that are copies of each other."""
    with closing(duplicate_groups(gateway.library, cursor)) as listing:
        groups = list(islice(listing, limit + 1))
    return Groups(groups=groups[:limit], next=groups[-2][0].id if len(groups) > limit else None)


@router.get("/images/{image_id}/copies")
def list_copies(gateway: Given, image_id: str) -> list[Copy]:
    """A picture's near copies, the best first. Its exact copies are its own `locations`."""
    with gateway.library.catalog.read() as connection:
        record = records.find(connection, image_id)
        group = copies.group_members(connection, record.best_copy) if record.best_copy else []
        known_sources = sources.load(connection)
        return [
            Copy(**summarise(other, known_sources), size=other.size)
            for other in records.stream(connection, group)
            if other.id != record.id and other.searchable
        ]
