"""The pages for looking after a library: its copies, and its status."""

from fastapi import APIRouter, Request, Response

from picmesh_gateway.http.context import Given
from picmesh_gateway.http.copy_routes import Offset, list_groups
from picmesh_gateway.http.teaching_routes import list_pupils
from picmesh_gateway.status import library_status
from picmesh_gateway.web.rendering import PageRoute, render

router = APIRouter(route_class=PageRoute)


@router.get("/copies")
def copies_page(gateway: Given, request: Request, offset: Offset = 0) -> Response:
    return render(request, "copies.html", listing=list_groups(gateway, offset), offset=offset)


@router.get("/status")
def status_page(gateway: Given, request: Request) -> Response:
    status = library_status(gateway.library)
    return render(request, "status.html", status=status, pupils=list_pupils(gateway))


@router.get("/status/figures")
def status_figures(gateway: Given, request: Request) -> Response:
    """The part of the status page that keeps itself up to date."""
    return render(request, "figures.html", status=library_status(gateway.library))
