"""The application: the API, the page and the guard in front of both."""

from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline

from picmesh.errors import PicmeshError
from picmesh_gateway.crawl import routes as site_routes
from picmesh_gateway.http import (
    copy_routes,
    export_routes,
    filter_routes,
    image_routes,
    operations,
    search_routes,
    teaching_routes,
)
from picmesh_gateway.http.admission import Admission
from picmesh_gateway.http.context import Gateway
from picmesh_gateway.http.errors import explain, explain_invalid
from picmesh_gateway.http.guard import Guard
from picmesh_gateway.library import Library
from picmesh_gateway.public.app import create_public_app
from picmesh_gateway.search.searcher import Searcher
from picmesh_gateway.transport.interface import Caller
from picmesh_gateway.views import API
from picmesh_gateway.web import pages

_API_ROUTES = (
    search_routes,
    filter_routes,
    image_routes,
    copy_routes,
    export_routes,
    teaching_routes,
    site_routes,
)


def create_app(
    library: Library, caller: Caller, searcher: Searcher, *, api: bool = True
) -> FastAPI:
    """Without `api`, it has only what an operator needs: status, probes and metrics."""
    app = FastAPIOffline(
        title="picmesh",
        version=version("picmesh"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the page would call swagger.io
    )
    app.state.gateway = Gateway(library, caller, searcher, Admission())
    app.include_router(operations.router)
    if api:
        for routes in _API_ROUTES:
            app.include_router(routes.router, prefix=API)
        app.include_router(pages.router)
        app.mount("/static", pages.static_files)
    app.add_exception_handler(PicmeshError, explain)
    app.add_exception_handler(OSError, explain)
    app.add_exception_handler(RequestValidationError, explain_invalid)
    public = create_public_app(app.state.gateway) if api else None
    app.add_middleware(Guard, settings=library.settings, public=public)
    return app
