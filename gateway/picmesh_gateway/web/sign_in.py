"""Signing in and out, where the server asks for a token."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from picmesh_gateway.http.context import Given
from picmesh_gateway.http.session import COOKIE, LIFETIME, SIGN_IN, SIGN_OUT, Tokens
from picmesh_gateway.web.rendering import PageRoute, render

router = APIRouter(route_class=PageRoute)

Destination = Annotated[str, Query(alias="next")]

# Browsers read `//host` and `/\host` as another site, and skip tabs and line breaks on the way.
_OWN_PATH = re.compile(r"/(?![/\\])[^\x00-\x20]*")


@router.get(SIGN_IN)
def sign_in_page(gateway: Given, request: Request) -> Response:
    if not Tokens(gateway.library.settings).required:
        return RedirectResponse("/", 303)
    return render(request, "sign_in.html")


@router.post(SIGN_IN)
def sign_in(
    gateway: Given,
    request: Request,
    token: Annotated[str, Form()] = "",
    destination: Destination = "/",
) -> Response:
    tokens = Tokens(gateway.library.settings)
    if not (access := tokens.access_of_token(token.strip().encode())):
        return render(request, "sign_in.html", 401, refused=True)
    response = RedirectResponse(destination if _OWN_PATH.fullmatch(destination) else "/", 303)
    # Behind a proxy that ends TLS, only the browser knows that the connection is secure.
    secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(
        COOKIE, tokens.cookie(access), LIFETIME, secure=secure, httponly=True, samesite="lax"
    )
    return response


@router.post(SIGN_OUT)
def sign_out() -> Response:
    response = RedirectResponse(SIGN_IN, 303)
    response.delete_cookie(COOKIE)
    return response
