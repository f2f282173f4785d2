"""How the crawl of a site stands, for the API and the command line. Never its login."""

import time
from collections.abc import Collection
from datetime import UTC, datetime

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from picmesh_gateway.catalog import services
from picmesh_gateway.catalog.web_schema import web_hosts, web_urls
from picmesh_gateway.crawl import hosts, rounds, sites
from picmesh_gateway.crawl.leasing import crawling_service
from picmesh_gateway.crawl.sites import Phase, Site

LONG_PAUSE = 120  # seconds
MAX_LISTED = 1000


class SiteStatus(BaseModel):
    """The counts are of the crawl that is under way, or else of the last one."""

    url: str
    state: str = Field(
        description="crawling; paused, at its hosts' request; blocked, with no crawler running; "
        "done; or failed, if nothing could be read."
    )
    pages: int
    pictures: int
    unchanged: int = Field(description="Of those, how many the server did not have to send again.")
    waiting: int
    problems: int
    bytes: int
    limits: list[str] = Field(
        description="What held it back: depth, pages, pictures, sitemaps, bytes or endless."
    )
    login: bool = Field(description="Whether it has headers for a login.")
    started: str
    seconds: float
    next: str | None = Field(description="When it is crawled again, or the pause ends.")


class SiteProblem(BaseModel):
    url: str
    cause: str


class SiteReport(SiteStatus):
    skipped: list[SiteProblem]


def site_reports(connection: Connection, roots: Collection[str]) -> list[SiteReport]:
    return [
        SiteReport(**dict(site_status(connection, site)), skipped=site_problems(connection, site))
        for site in sites.load(connection)
        if site.root in roots
    ]


def site_status(connection: Connection, site: Site) -> SiteStatus:
    state, upcoming = _state(connection, site)
    counts = ("pages", "pictures", "unchanged", "problems", "bytes")
    return SiteStatus(
        url=site.root,
        state=state,
        **{name: site.tally[name] for name in counts},
        waiting=connection.scalar(select(func.count()).where(rounds.is_waiting(site))),
        limits=site.limits,
        login=bool(site.logins),
        started=_moment(site.started_at),
        seconds=round((site.finished_at or time.time()) - site.started_at, 2),
        next=upcoming and _moment(upcoming),
    )


def site_problems(connection: Connection, site: Site) -> list[SiteProblem]:
    """The start URLs' first."""
    query = select(web_urls.c.url, web_urls.c.problem).where(
        web_urls.c.site == site.root, web_urls.c.round == site.round, web_urls.c.problem > ""
    )
    rows = connection.execute(query.order_by(web_urls.c.depth, web_urls.c.url).limit(MAX_LISTED))
    return [SiteProblem(url=url, cause=cause) for url, cause in rows]


def _state(connection: Connection, site: Site) -> tuple[str, float | None]:
    if site.phase == Phase.DONE:
        return "done" if site.tally["pages"] or site.tally["pictures"] else "failed", site.due_at
    if crawling_service(services.load(connection)) is None:
        return "blocked", None
    its_own = hosts.HAS_WORK.where(web_urls.c.site == site.root)
    ready_at = connection.scalar(select(func.min(web_hosts.c.ready_at)).where(its_own))
    if ready_at and ready_at > time.time() + LONG_PAUSE:
        return "paused", ready_at
    return "crawling", None


def _moment(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
