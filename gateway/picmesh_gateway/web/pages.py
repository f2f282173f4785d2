"""The page's routes and its static files."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from fastapi.staticfiles import StaticFiles

from picmesh_gateway.web import library_pages, picture_page, search_page, sign_in


class _Revalidated(StaticFiles):
    """Or a browser might mix the scripts of two releases."""

    def file_response(self, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(*arguments, **options)
        response.headers["cache-control"] = "no-cache"
        return response


static_files = _Revalidated(directory=Path(__file__).parent / "static")

router = APIRouter(include_in_schema=False)
for _module in (search_page, picture_page, library_pages, sign_in):
    router.include_router(_module.router)
