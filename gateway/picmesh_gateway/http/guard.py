"""Who may ask what. Every request passes here first."""

import base64
import hmac
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import SecretStr
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picmesh.limits import MAX_UPLOAD_BYTES
from picmesh.network import is_loopback
from picmesh.settings import Settings
from picmesh_gateway.public.settings import PREFIX
from picmesh_gateway.views import API

MAX_JSON_BYTES = 10**6
_PROBES = ("/healthz", "/readyz")
_HEADERS = {
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-frame-options": "DENY",
}
_PUBLIC_HEADERS = _HEADERS | {"cross-origin-resource-policy": "cross-origin"}


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, public: ASGIApp | None = None) -> None:
        """`public` answers all that is under its prefix, for anyone and from any site."""
        self._app, self._public = app, public
        self._write_token, self._read_token = settings.write_token, settings.read_token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        public = self._public if scope["path"].startswith(f"{PREFIX}/") else None

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_PUBLIC_HEADERS if public else _HEADERS)
            await send(message)

        request = Request(scope)
        try:
            if not public and scope["path"] not in _PROBES:
                self._admit(request)
            receive = _limited(request, receive)
        except HTTPException as refusal:
            response = JSONResponse(
                {"detail": refusal.detail}, refusal.status_code, refusal.headers
            )
            await response(scope, receive, send_with_headers)
        else:
            await (public or self._app)(scope, receive, send_with_headers)

    def _admit(self, request: Request) -> None:
        if _from_another_site(request):
            raise HTTPException(403, "Other web sites may not use this server.")
        if not (self._write_token or self._read_token):
            # A hostile page can point its own name at 127.0.0.1, but the Host header gives it away.
            if not is_loopback(_host_name(request)):
                raise HTTPException(403, "Without a token, only localhost is served.")
            return
        given = _token(request.headers.get("authorization", ""))
        if _matches(given, self._write_token):
            return
        if not _matches(given, self._read_token):
            # Basic, so that a browser asks for it: any user name, and the token as the password.
            challenge = {"www-authenticate": 'Basic realm="picmesh", charset="UTF-8"'}
            raise HTTPException(401, "A token is needed: `Authorization: Bearer TOKEN`.", challenge)
        if not _only_reads(request):
            raise HTTPException(403, "This token can only read.")


def _only_reads(request: Request) -> bool:
    return request.method in ("GET", "HEAD") or request.scope["path"] in (f"{API}/search", "/")


def _from_another_site(request: Request) -> bool:
    """Following a link to the page is the one thing that another site may bring about."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        follows_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if site not in ("same-origin", "none") and not follows_link:
            return True
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2] != headers.get("host")


def _host_name(request: Request) -> str:
    with suppress(ValueError):
        return urlsplit("//" + request.headers.get("host", "")).hostname or ""
    return ""


def _token(authorization: str) -> bytes:
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def _matches(given: bytes, token: SecretStr | None) -> bool:
    return token is not None and hmac.compare_digest(given, token.get_secret_value().encode())


def _limited(request: Request, receive: Receive) -> Receive:
    """`receive`, refusing a body that is too large: at once if its length is declared."""
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/")
    limit = MAX_UPLOAD_BYTES if is_form else MAX_JSON_BYTES
    refusal = HTTPException(413, f"The request is over the limit of {limit // 10**6} MB.")
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        if (received := received + len(message.get("body", b""))) > limit:
            raise refusal
        return message

    return counting
