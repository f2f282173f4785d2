"""`/filters` and `/suggestions`: what a search box needs to know."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query

from picmesh_gateway.catalog import services
from picmesh_gateway.http.completion import FilterInfo, Suggestion, complete, list_filters
from picmesh_gateway.http.context import IN_TURN, Given
from picmesh_gateway.search.query import MAX_QUERY_CHARACTERS
from picmesh_gateway.views import SearchRequest

router = APIRouter(tags=["search"])


@router.get("/filters")
def get_filters(gateway: Given) -> list[FilterInfo]:
    """Every name that can stand before a colon in this library."""
    with gateway.library.catalog.read() as connection:
        registry = services.load(connection)
    return list_filters(gateway.searcher.fields(), registry)


@router.get("/suggestions", dependencies=IN_TURN)
def get_suggestions(
    gateway: Given,
    q: Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS, description="As typed so far.")] = "",
    limit: Annotated[int, Query(ge=1, le=100)] = 10,
) -> list[Suggestion]:
    """Ways to finish a query's last term: filters' names, or after a colon their values."""

    def count(name: str) -> dict[str, int]:
        return (gateway.searcher.search(SearchRequest(limit=1, facets=[name])).facets or {})[name]

    found = complete(q, gateway.searcher.fields(), get_filters(gateway), count)
    return list(islice(found, limit))
