"""The pages for looking after a library: its copies, and its status."""

from typing import Any

from fastapi import APIRouter, Request, Response

from picmesh_gateway.catalog import images
from picmesh_gateway.http.context import Given
from picmesh_gateway.http.copy_routes import After, list_groups
from picmesh_gateway.http.teaching_routes import list_pupils
from picmesh_gateway.library import Library
from picmesh_gateway.status import library_status
from picmesh_gateway.web.rendering import PageRoute, render

router = APIRouter(route_class=PageRoute)


@router.get("/copies")
def copies_page(gateway: Given, request: Request, cursor: After = "") -> Response:
    return render(request, "copies.html", listing=list_groups(gateway, cursor), cursor=cursor)


@router.get("/status")
def status_page(gateway: Given, request: Request) -> Response:
    return render(request, "status.html", **_figures(gateway.library), pupils=list_pupils(gateway))


@router.get("/status/figures")
def status_figures(gateway: Given, request: Request) -> Response:
    """The part of the status page that keeps itself up to date."""
    return render(request, "figures.html", **_figures(gateway.library))


def _figures(library: Library) -> dict[str, Any]:
    # The status cannot tell this: a picture may be counted both as found and as pending.
    with library.catalog.read() as connection:
        finished = images.count_finished(connection)
    return {"status": library_status(library), "finished": finished}
