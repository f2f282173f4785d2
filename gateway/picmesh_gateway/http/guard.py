"""Who may ask what. Every request passes here first."""

from contextlib import suppress
from urllib.parse import urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from picmesh.limits import MAX_UPLOAD_BYTES
from picmesh.network import is_loopback
from picmesh.settings import Settings
from picmesh_gateway.http.session import COOKIE, SIGN_IN, SIGN_OUT, Access, Tokens
from picmesh_gateway.public.settings import PREFIX
from picmesh_gateway.views import API

MAX_JSON_BYTES = 10**6
_PROBES = ("/healthz", "/readyz")
_READING_POSTS = ("/", f"{API}/search", f"{API}/export/originals", f"{API}/export/table")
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
        self._tokens = Tokens(settings)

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
        """Refuse it, or note in its state what it may do, for the page to offer no more."""
        if _from_another_site(request):
            raise HTTPException(403, "Other web sites may not use this server.")
        # A hostile page can point its own name at 127.0.0.1, but the Host header gives it away.
        if not (self._tokens.required or is_loopback(_host_name(request))):
            raise HTTPException(403, "Without a token, only localhost is served.")
        by_cookie = self._tokens.access_of_cookie(request.cookies.get(COOKIE, ""))
        by_token = self._tokens.access_of_token(_bearer(request))
        access = (by_token or by_cookie) if self._tokens.required else Access.WRITE
        request.state.access, request.state.signed_in = access, bool(by_cookie)
        if access < _needed(request):
            raise HTTPException(403, "This token can only read.") if access else _ask_in(request)


def _needed(request: Request) -> Access:
    path = request.scope["path"]
    if path in (SIGN_IN, SIGN_OUT) or path.startswith("/static/"):
        return Access.NONE
    reads = request.method in ("GET", "HEAD") or path in _READING_POSTS
    return Access.READ if reads else Access.WRITE


def _ask_in(request: Request) -> HTTPException:
    """A browser is sent to the sign-in page, and from there back to where it was going."""
    message = "A token is needed: `Authorization: Bearer TOKEN`."
    if request.method != "GET" or "text/html" not in request.headers.get("accept", ""):
        return HTTPException(401, message, {"www-authenticate": 'Bearer realm="picmesh"'})
    query = request.scope["query_string"].decode("latin-1")
    destination = urlencode({"next": request.scope["path"] + f"?{query}" * bool(query)})
    return HTTPException(303, message, {"location": f"{SIGN_IN}?{destination}"})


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


def _bearer(request: Request) -> bytes:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


def _limited(request: Request, receive: Receive) -> Receive:
    """`receive`, refusing a body that is too large: at once if its length is declared."""
    is_form = request.headers.get("content-type", "").lower().startswith("multipart/")
    # Anyone may post to the sign-in page, and must not fill the disk by that.
    limit = MAX_UPLOAD_BYTES if is_form and _needed(request) else MAX_JSON_BYTES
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
