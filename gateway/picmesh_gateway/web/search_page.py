"""The search page: the grid, the counts beside it, and searching by an uploaded picture."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from picmesh.errors import BadInput, PicmeshError
from picmesh_gateway.catalog import images, services
from picmesh_gateway.combiner.on_demand import embed_example
from picmesh_gateway.http.context import IN_TURN, Given
from picmesh_gateway.http.errors import status_code
from picmesh_gateway.search.cursor import Cursor
from picmesh_gateway.web.address import Address
from picmesh_gateway.web.facets import LEADING, choices, facet_names
from picmesh_gateway.web.rendering import Abilities, PageRoute, render

PAGE_SIZE = 60

router = APIRouter(route_class=PageRoute)

Offset = Annotated[int, Query(ge=0, lt=2**31)]
Asked = Annotated[Address, Depends()]


@router.get("/", dependencies=IN_TURN)
def search_page(gateway: Given, request: Request, address: Asked, offset: Offset = 0) -> Response:
    with gateway.library.catalog.read() as connection:
        context = {"address": address, "can": Abilities.of(services.load(connection))}
    try:
        answer = gateway.searcher.search(address.request(PAGE_SIZE, offset))
    except PicmeshError as error:
        return render(request, "search.html", status_code(error), **context, error=error)
    with gateway.library.catalog.read() as connection:
        is_empty = not (answer.hits or images.count_decoded(connection))
    following = answer.next and address.link(offset=str(offset + PAGE_SIZE))
    return render(
        request, "search.html", **context, answer=answer, following=following, is_empty=is_empty
    )


@router.post("/", dependencies=IN_TURN)
def search_by_example(gateway: Given, file: UploadFile, q: Annotated[str, Form()] = "") -> Response:
    """The picture is not kept. Its vector goes into the URL, so Back and bookmarks work."""
    if not (content := file.file.read()):
        raise BadInput("The example picture is empty.")
    with gateway.library.catalog.read() as connection:
        registry = services.load(connection)
    cursor = Cursor(example=embed_example(gateway.caller, registry, content))
    example = str(cursor).partition(".")[2]
    return RedirectResponse(Address(q, example).link(), 303)


@router.get("/facets", dependencies=IN_TURN)
def facets(
    gateway: Given,
    request: Request,
    address: Asked,
    opened: Annotated[list[str] | None, Query(max_length=16)] = None,
) -> Response:
    """Apart from the grid, which should not wait for counting. Only open facets are counted."""
    fields = gateway.searcher.fields()
    names = facet_names(fields)
    wanted = [name for name in names if name in LEADING or name in (opened or ())]
    counts = gateway.searcher.search(address.request(1, facets=wanted)).facets or {}
    counted = {name: choices(address, fields, name, each) for name, each in counts.items()}
    return render(
        request, "facets.html", names=names, leading=LEADING, tags=fields.tags, counted=counted
    )
