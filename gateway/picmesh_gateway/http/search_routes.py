"""`/search`."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.datastructures import UploadFile

from picmesh.errors import BadInput
from picmesh_gateway.http.context import Gateway, Given
from picmesh_gateway.views import Answer, SearchRequest

router = APIRouter(tags=["search"])

_LISTS = ("facets", "relevant", "irrelevant")
_SCHEMA = SearchRequest.model_json_schema()
_FILE = {"file": {"type": "string", "format": "binary", "description": "An example picture."}}
# FastAPI describes one media type for a body, and this route takes two.
_BODY: dict[str, Any] = {
    "content": {
        "application/json": {"schema": _SCHEMA},
        "multipart/form-data": {"schema": _SCHEMA | {"properties": _SCHEMA["properties"] | _FILE}},
    }
}


@router.get("/search", response_model=Answer)
async def search(gateway: Given, request: Annotated[SearchRequest, Query()]) -> Response:
    """Pictures that match a query, best first."""
    return await _answer(gateway, request, None)


@router.post("/search", response_model=Answer, openapi_extra={"requestBody": _BODY})
async def search_with_body(gateway: Given, request: Request) -> Response:
    """The same from JSON, or from a form with an example picture, which is not stored."""
    async with _received(request) as (asked, upload):
        return await _answer(gateway, asked, upload)


async def _answer(gateway: Gateway, request: SearchRequest, upload: UploadFile | None) -> Response:
    """An upload may be slow, so it has arrived before its turn. It waits on disk."""
    async with gateway.searches.turn():
        example = await upload.read() if upload else None
        answer = await run_in_threadpool(gateway.searcher.search, request, example)
    return Response(answer.model_dump_json(), media_type="application/json")


@asynccontextmanager
async def _received(request: Request) -> AsyncIterator[tuple[SearchRequest, UploadFile | None]]:
    if not request.headers.get("content-type", "").lower().startswith("multipart/"):
        yield _valid(SearchRequest.model_validate_json, await request.body() or b"{}"), None
        return
    async with request.form(max_files=1) as form:
        fields: dict[str, Any] = {name: v for name, v in form.items() if isinstance(v, str)}
        lists = {name: form.getlist(name) for name in _LISTS}
        upload = next((v for v in form.values() if isinstance(v, UploadFile)), None)
        if upload and not upload.size:
            raise BadInput("The example picture is empty.")
        yield _valid(SearchRequest.model_validate, fields | lists), upload


def _valid(validate: Callable[[Any], SearchRequest], given: object) -> SearchRequest:
    try:
        return validate(given)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
