"""The visitors' application. It shares no route with the API, so nothing added there shows here."""

import logging
import math
import re
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from pydantic import BaseModel

from picmesh.errors import BadInput, NotFound, PicmeshError, Unavailable
from picmesh_gateway.catalog import records
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.http.context import Gateway
from picmesh_gateway.http.errors import explain, explain_invalid
from picmesh_gateway.index.scope import Scope
from picmesh_gateway.public.limiting import RateLimit, visitor_at
from picmesh_gateway.public.settings import PREFIX, PublicSettings
from picmesh_gateway.views import Hit, SearchRequest

log = logging.getLogger(__name__)

MAX_HITS = 100
MAX_OFFSET = 1000  # deeper pages cost more, and only scrapers want them
MAX_QUERY_CHARACTERS = 300
MAX_SEARCHES_AT_ONCE = 16  # of the 40 threads that the API has too

_ID = re.compile("[0-9a-f]{64}")
_WIDGET = Path(__file__).with_name("picmesh.js")
# An hour, so that a picture that is withdrawn soon leaves the caches too.
_CACHE = {"cache-control": "public, max-age=3600"}
_DESCRIPTIONS = ("caption", "title", "alt", "link_text")


class PublicHit(BaseModel):
    id: str
    locations: list[str]
    """Only URLs: a picture from a folder has none."""
    pages: list[str]
    caption: str | None
    creator: str | None
    rights: str | None
    width: int | None
    height: int | None
    preview: str
    weak: bool


class PublicAnswer(BaseModel):
    hits: list[PublicHit]
    total: int
    next: str | None


@dataclass
class _Offer:
    gateway: Gateway
    scope: Scope
    origins: list[str]
    searches: RateLimit
    previews: RateLimit
    searching: int = 0

    def visible(self, ids: list[str]) -> dict[str, Record]:
        with self.gateway.library.catalog.read() as connection:
            found = records.load(connection, ids).values()
        return {
            record.id: self.scope.narrow(record) for record in found if self.scope.shows(record)
        }


async def _offer(request: Request) -> _Offer:
    offer: _Offer = request.app.state.offer
    return offer


Offered = Annotated[_Offer, Depends(_offer)]
router = APIRouter(prefix=PREFIX)


def create_public_app(gateway: Gateway) -> FastAPI | None:
    """None unless the operator has named sources to offer."""
    settings = PublicSettings.of(gateway.library.settings)
    gateway.searcher.offer(scope := settings.scope)
    if scope is None:
        return None
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    origins = settings.allowed_origins
    app.state.offer = _Offer(
        gateway, scope, origins, RateLimit(settings.rate), RateLimit(settings.rate * MAX_HITS)
    )
    app.include_router(router)
    app.add_exception_handler(PicmeshError, _explain_discreetly)
    app.add_exception_handler(OSError, _explain_discreetly)
    app.add_exception_handler(RequestValidationError, explain_invalid)
    app.add_middleware(CORSMiddleware, allow_origins=origins, expose_headers=["retry-after"])
    return app


async def _explain_discreetly(request: Request, error: Exception) -> Response:
    """What is wrong with a query is the visitor's business. Any other cause may name a path."""
    if not isinstance(error, BadInput | NotFound):
        log.warning("A visitor's request failed: %s", error)
        error = Unavailable("The search is not available just now.")
    return await explain(request, error)


def _count(limit: RateLimit, request: Request) -> None:
    visitor = visitor_at(request.client.host if request.client else "")
    if wait := limit.wait(visitor, time.monotonic()):
        raise _too_many(wait)


def _too_many(wait: float) -> HTTPException:
    headers = {"retry-after": str(math.ceil(wait))}
    return HTTPException(429, "Too many requests. Try again in a moment.", headers)


async def _admit_search(offer: Offered, request: Request) -> AsyncIterator[None]:
    origin = request.headers.get("origin")
    if origin is not None and {origin, "*"}.isdisjoint(offer.origins):
        raise HTTPException(403, "This web site may not use this search.")
    _count(offer.searches, request)
    if offer.searching >= MAX_SEARCHES_AT_ONCE:
        raise _too_many(1)
    offer.searching += 1
    try:
        yield
    finally:
        offer.searching -= 1


async def _admit_preview(offer: Offered, request: Request) -> None:
    _count(offer.previews, request)


@router.get("/search", dependencies=[Depends(_admit_search)])
def search(
    offer: Offered,
    q: Annotated[str, Query(max_length=MAX_QUERY_CHARACTERS)] = "",
    limit: Annotated[int, Query(ge=1, le=MAX_HITS)] = 24,
    cursor: Annotated[int, Query(ge=0, lt=MAX_OFFSET)] = 0,
) -> PublicAnswer:
    request = SearchRequest(q=q, limit=limit, cursor=str(cursor))
    answer = offer.gateway.searcher.search(request, scope=offer.scope)
    found = offer.visible([hit.id for hit in answer.hits])
    return PublicAnswer(
        hits=[_public_hit(hit, found[hit.id]) for hit in answer.hits if hit.id in found],
        total=answer.total,
        next=answer.next if answer.next and int(answer.next) < MAX_OFFSET else None,
    )


def _public_hit(hit: Hit, record: Record) -> PublicHit:
    return PublicHit(
        **hit.model_dump(include={"id", "locations", "pages", "width", "height", "weak"}),
        caption=next(filter(None, map(record.first, _DESCRIPTIONS)), None),
        creator=record.first("creator"),
        rights=record.first("rights"),
        preview=f"{PREFIX}/previews/{record.id}",
    )


@router.get("/previews/{image_id}", dependencies=[Depends(_admit_preview)])
def preview(offer: Offered, request: Request, image_id: str) -> Response:
    """A picture that is not offered is answered exactly as one that does not exist."""
    record = offer.visible([image_id]).get(image_id) if _ID.fullmatch(image_id) else None
    if not (record and record.preview):
        raise NotFound("No picture has this id.")
    headers = _CACHE | {"etag": f'"{record.preview.rpartition("/")[2]}"'}
    if headers["etag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    content = offer.gateway.library.blobs.get(record.preview)
    return Response(content, media_type="image/jpeg", headers=headers)


@router.get("/picmesh.js")
def widget() -> Response:
    return Response(_WIDGET.read_bytes(), media_type="text/javascript", headers=_CACHE)
