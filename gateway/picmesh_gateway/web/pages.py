"""The page's routes."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates

from picmesh.errors import PicmeshError
from picmesh_gateway.describing import find_image
from picmesh_gateway.http.context import Gateway, Given
from picmesh_gateway.http.errors import status_code
from picmesh_gateway.http.search_routes import read_search
from picmesh_gateway.status import library_status
from picmesh_gateway.views import SearchRequest

PAGE_SIZE = 60

router = APIRouter(include_in_schema=False)
static_files = StaticFiles(directory=Path(__file__).parent / "static")
_templates = Jinja2Templates(Path(__file__).parent / "templates")
_POLICY = {"content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'"}


@router.get("/")
def search_page(gateway: Given, request: Request, q: str = "", cursor: str = "") -> Response:
    return _results(gateway, request, SearchRequest(q=q, cursor=cursor or None), None)


@router.post("/")
async def example_page(gateway: Given, request: Request) -> Response:
    return await run_in_threadpool(_results, gateway, request, *await read_search(request))


@router.get("/images/{image_id}")
def image_page(gateway: Given, request: Request, image_id: str) -> Response:
    try:
        return _render(request, "image.html", {"image": find_image(gateway.library, image_id)})
    except PicmeshError as error:
        return _render(request, "base.html", {"error": error}, status_code(error))


def _results(
    gateway: Gateway, request: Request, search: SearchRequest, example: bytes | None
) -> Response:
    context = {"q": search.q, "status": library_status(gateway.library)}
    try:
        answer = gateway.searcher.search(search.model_copy(update={"limit": PAGE_SIZE}), example)
    except PicmeshError as error:
        return _render(request, "base.html", context | {"error": error}, status_code(error))
    return _render(request, "search.html", context | {"answer": answer})


def _render(request: Request, template: str, context: dict[str, Any], code: int = 200) -> Response:
    return _templates.TemplateResponse(request, template, context, code, headers=_POLICY)
