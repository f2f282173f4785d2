"""Turning templates into responses. Everything that a template prints is escaped."""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from fastapi.templating import Jinja2Templates
from jinja2 import Environment, FileSystemLoader

from picmesh.errors import PicmeshError
from picmesh.urls import is_web
from picmesh_gateway.catalog.services import Registry
from picmesh_gateway.http.errors import status_code
from picmesh_gateway.http.originals import file_name
from picmesh_gateway.http.session import Access
from picmesh_gateway.views import API
from picmesh_gateway.web.address import SHORT_ID, search_for, search_like

_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "cache-control": "private, no-cache",
}

_environment = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_environment.globals.update(API=API, search_for=search_for, search_like=search_like)
_environment.filters.update(
    file_name=file_name,
    short=lambda image_id: image_id[:SHORT_ID],
    thousands="{:,}".format,
    counted=lambda number, one, many="": f"{number:,} {one if number == 1 else many or one + 's'}",
    percent=lambda fraction: f"{100 * fraction:.2f}%",
    spoken=lambda name: name.replace("_", " ").capitalize(),
)
_environment.tests["web_address"] = is_web
templates = Jinja2Templates(env=_environment)


@dataclass(frozen=True)
class Abilities:
    """Which ways of searching the services that are on allow. The page offers no others."""

    examples: bool
    parts: bool
    marks: bool

    @classmethod
    def of(cls, registry: Registry) -> "Abilities":
        active = [known.description for known in registry.values() if known.active]
        return cls(
            examples=any(description.HasField("space") for description in active),
            parts=any(description.takes_parts for description in active),
            marks=any(description.takes_marks for description in active),
        )


def render(request: Request, template: str, code: int = 200, /, **context: Any) -> Response:
    context |= {"code": code, "may_write": request.state.access == Access.WRITE}
    return templates.TemplateResponse(request, template, context, code, headers=_HEADERS)


class PageRoute(APIRoute):
    """Answers an error with a page, where the API would answer with JSON."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def explaining(request: Request) -> Response:
            try:
                return await handle(request)
            except (PicmeshError, OSError) as error:
                code, cause = status_code(error), str(error)
            except RequestValidationError:
                code, cause = 400, "This address is not one that picmesh made."
            return render(request, "error.html", code, error=cause)

        return explaining
