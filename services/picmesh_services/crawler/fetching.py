"""One request, and what its reply turns out to be. The content decides, not the declared type."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from email.message import Message
from functools import partial
from urllib.parse import urlsplit

import httpcore

from picmesh.errors import BadInput, Unavailable
from picmesh.metadata.signatures import HEAD_BYTES, identify
from picmesh.urls import host_of, origin_of, resolve
from picmesh.v1.crawl_pb2 import Fetch, Fetched, Validators, Visit, WebFile
from picmesh_services.crawler import robots
from picmesh_services.crawler.addresses import PrivateAddress
from picmesh_services.crawler.bodies import Body, check_size
from picmesh_services.crawler.pages import read_page
from picmesh_services.crawler.plugin import CrawlerPlugin
from picmesh_services.crawler.sitemaps import MAX_SITEMAP_BYTES, read_sitemap
from picmesh_services.crawler.spacers import is_spacer

FAIR_PACE = 100_000  # bytes that earn a reply one more second
USUAL_PAUSE = 5  # seconds, after a 429 that names none
ROBOTS_REDIRECTS = 5

_ACCEPT = {
    Fetch.WANT_PICTURE: "image/jpeg,image/png,image/gif,image/*;q=0.8,*/*;q=0.1",
    Fetch.WANT_PAGE_OR_PICTURE: "text/html,application/xhtml+xml,image/*;q=0.8,*/*;q=0.1",
}
_SHORT = 4096  # bytes
_HTML = ("text/html", "application/xhtml+xml")
# The last is for host names that Python refuses to look up.
_NETWORK_ERRORS = (httpcore.NetworkError, httpcore.RemoteProtocolError, OSError, UnicodeError)
_OUTCOMES = {
    304: Fetched.OUTCOME_UNCHANGED,
    **dict.fromkeys((301, 308), Fetched.OUTCOME_MOVED),
    **dict.fromkeys((302, 303, 307), Fetched.OUTCOME_DIVERTED),
    **dict.fromkeys((204, 404, 410, 451), Fetched.OUTCOME_NOTHING),
    408: Fetched.OUTCOME_SERVER_ERROR,
    429: Fetched.OUTCOME_BUSY,
}
_UNANSWERED = (
    *(Fetched.OUTCOME_PRIVATE, Fetched.OUTCOME_SERVER_ERROR, Fetched.OUTCOME_BUSY),
    *(Fetched.OUTCOME_NO_ANSWER, Fetched.OUTCOME_TIMED_OUT),
)

Reader = Callable[[Fetched, Message, Body], Awaitable[None]]


class Fetcher:
    def __init__(
        self,
        pool: httpcore.AsyncConnectionPool,
        visit: Visit,
        agent: str,
        settings: CrawlerPlugin,
        store: Callable[[bytes], str],
        cut_off: float,
    ) -> None:
        """`cut_off` is a time on the event loop's clock."""
        self._pool, self._visit, self._agent = pool, visit, agent
        self._settings, self._store, self._cut_off = settings, store, cut_off
        self.resume_at = 0.0
        """The monotonic time until which the host has asked to be left alone."""
        self.slowest = 0.0

    async def fetch(self, fetch: Fetch) -> Fetched:
        if fetch.want == Fetch.WANT_SITEMAP:
            return await self._request(fetch, _read_sitemap)
        return await self._request(fetch, partial(self._read, fetch.want))

    async def robots(self) -> str | Fetched:
        """The host's rules, or the failure that forbids the whole host for now."""
        text = ""

        async def read(_: Fetched, __: Message, body: Body) -> None:
            nonlocal text
            content = await body.head(robots.MAX_ROBOTS_BYTES)
            text = content.decode("utf-8-sig", "replace").replace("\0", "")

        url = f"{self._visit.origin}/robots.txt"
        for _ in range(ROBOTS_REDIRECTS + 1):
            fetched = await self._request(Fetch(url=url), read)
            if not (url := fetched.location):
                break
        # A 4xx, 401 included, means that there are no rules.
        return fetched if fetched.outcome in _UNANSWERED else text

    async def _request(self, fetch: Fetch, read: Reader) -> Fetched:
        fetched, started = Fetched(url=fetch.url), asyncio.get_running_loop().time()

        def deadline() -> float:
            earned = fetched.received / FAIR_PACE
            return min(started + self._settings.timeout + earned, self._cut_off)

        def count(length: int) -> None:
            fetched.received += length
            if not timeout.expired():
                timeout.reschedule(deadline())

        try:
            async with (
                asyncio.timeout_at(deadline()) as timeout,
                self._pool.stream(
                    "GET", _parts(fetch.url), headers=self._headers(fetch)
                ) as response,
            ):
                await self._receive(fetched, response, Body(response.aiter_stream(), count), read)
        except TimeoutError:
            fetched.outcome, fetched.problem = Fetched.OUTCOME_TIMED_OUT, "it took too long"
        except PrivateAddress as host:
            fetched.outcome = Fetched.OUTCOME_PRIVATE
            fetched.problem = f"{host} has a private address, and was not named with --allow-host"
        except BadInput as error:
            fetched.outcome, fetched.problem = Fetched.OUTCOME_NOTHING, str(error)
        except _NETWORK_ERRORS as error:
            fetched.outcome = Fetched.OUTCOME_NO_ANSWER
            fetched.problem = f"no answer: {str(error)[:200] or type(error).__name__}"
        self.slowest = max(self.slowest, asyncio.get_running_loop().time() - started)
        return fetched

    def _headers(self, fetch: Fetch) -> list[tuple[bytes, bytes]]:
        headers = {
            "host": host_of(fetch.url),  # httpcore would leave out an IPv6 host's brackets
            "user-agent": self._agent,
            "accept": _ACCEPT.get(fetch.want, "*/*"),
            "accept-encoding": "gzip",
            "if-none-match": fetch.validators.etag,
            "if-modified-since": fetch.validators.last_modified,
        }
        if origin_of(fetch.url) == self._visit.origin:
            headers |= {name.lower(): value for name, value in self._visit.headers.items()}
        return [(name.encode(), v.encode("latin-1")) for name, v in headers.items() if v]

    async def _receive(
        self, fetched: Fetched, response: httpcore.Response, body: Body, read: Reader
    ) -> None:
        headers = Message()
        for name, value in response.headers:
            headers[name.decode("latin-1")] = value.decode("latin-1")
        status = response.status
        fetched.validators.CopyFrom(
            Validators(etag=headers["etag"], last_modified=headers["last-modified"])
        )
        if status in (200, 203):
            if headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate"):
                body.inflate()
            fetched.outcome = Fetched.OUTCOME_READ
            await read(fetched, headers, body)
            return
        other = Fetched.OUTCOME_SERVER_ERROR if status >= 500 else Fetched.OUTCOME_DENIED
        fetched.outcome = _OUTCOMES.get(status, other)
        pause = robots.retry_after(headers.get("retry-after", ""))
        if status == 429 or (status == 503 and pause is not None):
            fetched.outcome = Fetched.OUTCOME_BUSY
            resume_at = time.monotonic() + (USUAL_PAUSE if pause is None else pause)
            self.resume_at = max(self.resume_at, resume_at)
        if fetched.outcome in (Fetched.OUTCOME_MOVED, Fetched.OUTCOME_DIVERTED):
            target = headers.get("location", "").encode("latin-1").decode(errors="replace")
            if not (location := target and resolve(target, fetched.url)):
                raise BadInput("it redirects to something other than a web address")
            fetched.location = location
        elif status != 304:
            fetched.problem = f"the server answered {status}"
        if status == 304 or _length(headers, unknown=_SHORT) < _SHORT:
            await body.head(_SHORT)  # so that the connection can be used again

    async def _read(
        self, want: Fetch.Want.ValueType, fetched: Fetched, headers: Message, body: Body
    ) -> None:
        asked = robots.directives(headers.get_all("x-robots-tag", []))
        head, declared = await body.head(HEAD_BYTES), headers.get_content_type()
        if identify(head):
            if not robots.forbids_pictures(asked):
                await self._read_picture(fetched, headers, body)
        elif want == Fetch.WANT_PICTURE:
            if declared in _HTML and self._visit.headers:  # most likely the login form
                fetched.outcome = Fetched.OUTCOME_DENIED
                fetched.problem = "a page came in its place"
                return
            if declared != "image/svg+xml":
                fetched.problem = f"it is not a picture that picmesh reads ({declared[:80]})"
        elif declared in _HTML or head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
            limit = self._settings.max_page_bytes, "PICMESH_CRAWLER_MAX_PAGE_BYTES"
            check_size(_length(headers), *limit)
            content, charset = await body.whole(*limit), headers.get_content_charset()
            fetched.page.CopyFrom(read_page(content, fetched.url, charset, asked))
        if not fetched.WhichOneof("content"):
            fetched.outcome = Fetched.OUTCOME_NOTHING

    async def _read_picture(self, fetched: Fetched, headers: Message, body: Body) -> None:
        limit = self._settings.max_picture_bytes, "PICMESH_CRAWLER_MAX_PICTURE_BYTES"
        check_size(_length(headers), *limit)
        content = await body.whole(*limit)
        if not is_spacer(content):
            try:
                blob = await asyncio.to_thread(self._store, content)
            except OSError as error:  # not to be taken for the host's fault
                raise Unavailable(f"the blob store cannot be written: {error}") from error
            fetched.file.CopyFrom(WebFile(blob=blob, size=len(content)))


async def _read_sitemap(fetched: Fetched, _: Message, body: Body) -> None:
    if await body.head(2) == b"\x1f\x8b":
        body.inflate()
    content = await body.whole(MAX_SITEMAP_BYTES, "the sitemap protocol's")
    fetched.page.CopyFrom(read_sitemap(content, fetched.url))


def _parts(url: str) -> httpcore.URL:
    """Given a string, httpcore would drop what follows a semicolon in the path."""
    split, target = urlsplit(url), url.removeprefix(origin_of(url))
    return httpcore.URL(
        scheme=split.scheme, host=split.hostname or "", port=split.port, target=target
    )


def _length(headers: Message, unknown: int = 0) -> int:
    declared = headers.get("content-length", "")
    return int(declared) if declared.isdecimal() else unknown
