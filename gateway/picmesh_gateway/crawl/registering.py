"""Adding a site, or changing one and crawling it again."""

import base64
import re
from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

from pydantic import BaseModel, ByteSize, ConfigDict, Field, SecretStr, field_validator
from sqlalchemy import Connection, select

from picmesh.errors import BadInput
from picmesh.urls import MAX_URL_CHARACTERS, host_of, origin_of, resolve
from picmesh_gateway.catalog.web_schema import web_mentions, web_urls
from picmesh_gateway.crawl import removal, rounds, sites
from picmesh_gateway.crawl.boundaries import root_of
from picmesh_gateway.crawl.sites import Phase, Site

MAX_SEEDS = 10_000

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]{1,100}", re.ASCII)
_HEADER_VALUE = re.compile("[ -~]{1,8000}")
_CRAWLERS_OWN = {"host", "content-length", "transfer-encoding", "connection", "accept-encoding"}
_REACH = ("seeds", "depth", "max_pages", "max_bytes", "private_hosts", "logins")


class SiteRequest(BaseModel):
    """A field that is left out stays as it is for the site."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, hide_input_in_errors=True)

    url: str = Field(repr=False, description="Where to start. The site is all below its folder.")
    depth: int | None = Field(
        None, ge=0, le=10**6, description="Links to follow. Null: while they lead to new pictures."
    )
    max_pages: int = Field(Site.max_pages, ge=1, le=10**7)
    max_bytes: ByteSize = Field(
        ByteSize(Site.max_bytes), ge=1, le=10**15, description="Each crawl."
    )
    delay: float | None = Field(None, ge=0, le=60, description="Seconds between requests.")
    refresh_hours: float = Field(Site.refresh_hours, ge=0, le=10**5, description="0: never.")
    headers: dict[str, SecretStr] = Field(
        {}, max_length=20, description="For a login. Sent only to the URL's origin; never shown."
    )

    @field_validator("headers")
    @classmethod
    def _sendable(cls, headers: dict[str, SecretStr]) -> dict[str, SecretStr]:
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(name) or name.lower() in _CRAWLERS_OWN:
                raise ValueError("one has a name that cannot be used")
            if not _HEADER_VALUE.fullmatch(value.get_secret_value().strip()):
                raise ValueError(f"{name} needs a value of 1 to 8,000 printable ASCII characters")
        return headers

    @property
    def start(self) -> str:
        # The message does not quote it, because it may hold a password.
        if not (url := resolve(self.url.strip())):
            raise BadInput(
                "A site is given by a URL that starts with http:// or https://, of at most "
                f"{MAX_URL_CHARACTERS:,} characters."
            )
        return url

    @property
    def login(self) -> dict[str, str] | None:
        """None if it says nothing of one. A name and password in the URL become a header."""
        headers = {name: value.get_secret_value().strip() for name, value in self.headers.items()}
        if credentials := urlsplit(self.url.strip()).netloc.rpartition("@")[0]:
            pair = unquote_to_bytes(credentials if ":" in credentials else f"{credentials}:")
            headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
        return headers if headers or "headers" in self.model_fields_set else None


def register(connection: Connection, request: SiteRequest, named: Collection[str] = ()) -> Site:
    """Start a crawl, or let one go on that is under way. `named` hosts may be private."""
    url = request.start
    site = sites.covering(connection, url) or _new_site(connection, root_of(url), request)
    before = _reach(site)
    for name in request.model_fields_set - {"url", "headers"}:
        setattr(site, name, getattr(request, name))
    if (login := request.login) is not None:
        site.logins = site.logins | {origin_of(url): login} if login else {}
    restored = removal.restore(connection, url)
    if url not in site.seeds and not (restored and site.seeds):
        site.seeds = [*site.seeds, url]
    if len(site.seeds) > MAX_SEEDS:
        raise BadInput(f"A site has at most {MAX_SEEDS:,} start URLs. List pages in a sitemap.")
    site.private_hosts = sorted({*site.private_hosts, *named})
    if site.phase == Phase.DONE or restored or _reach(site) != before:
        rounds.begin(connection, site)
    else:
        sites.save(connection, site)
    return site


def start_crawls(
    connection: Connection, requests: Sequence[SiteRequest], allowed: Sequence[str]
) -> list[str]:
    """For the operator, whose hosts may be private. Returns the roots of the sites concerned.

    Without `requests`, those are all the known ones.
    """
    named = {*map(sites.host_named, allowed), *(host_of(request.start) for request in requests)}
    for request in requests:
        register(connection, request, named)
    known = sites.load(connection)
    if requests:
        return [site.root for site in known if any(site.covers(each.start) for each in requests)]
    if not known:
        raise BadInput("This library has no web sites yet. Name one: `picmesh crawl URL`.")
    for site in known:
        if site.phase == Phase.DONE:
            rounds.begin(connection, site)
    return [site.root for site in known]


def drop_mistaken(connection: Connection, failed: Collection[str]) -> list[str]:
    """A new site that gave nothing is most likely mistyped, and is not worth trying every day."""
    mistaken = [site for site in sites.load(connection) if site.root in failed and site.round == 1]
    for site in mistaken:
        sites.delete(connection, site)
    return [site.root for site in mistaken]


def _reach(site: Site) -> list[Any]:
    """What decides which pages a crawl gets to. If it changes, the crawl starts over."""
    return [getattr(site, name) for name in _REACH]


def _new_site(connection: Connection, root: str, request: SiteRequest) -> Site:
    """It takes the place of the sites within it, and keeps what they have fetched."""
    inner_sites = sites.under(connection, root)
    site = Site(root, round=max((inner.round for inner in inner_sites), default=0))
    sites.save(connection, site)
    for inner in inner_sites:
        if inner.logins and request.login is None:
            raise BadInput(
                f"{root} would take in {inner.root}, which has a login. Give the headers again "
                "to use them for the whole site, or remove that one first."
            )
        site.seeds += inner.seeds
        site.private_hosts += inner.private_hosts
        taken = select(web_urls.c.url).where(web_urls.c.site == root).correlate(None)
        moving = web_urls.update().where(web_urls.c.site == inner.root, ~web_urls.c.url.in_(taken))
        connection.execute(moving.values(site=root))
        mentions = web_mentions.update().where(web_mentions.c.site == inner.root)
        connection.execute(mentions.values(site=root))
        sites.delete(connection, inner)
    return site
