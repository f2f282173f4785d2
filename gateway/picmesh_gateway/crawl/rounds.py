"""A round is one crawl of a site: from its seeds again, asking only for what has changed."""

import time
from collections import Counter

from sqlalchemy import ColumnElement, Connection, exists, select

from picmesh.urls import origin_of
from picmesh_gateway.catalog.web_schema import web_mentions, web_urls
from picmesh_gateway.crawl import hosts, sites
from picmesh_gateway.crawl.frontier import LATER, UNLINKED, Frontier, Kind
from picmesh_gateway.crawl.publishing import IS_MENTIONED
from picmesh_gateway.crawl.sites import Phase, Site

DOUBTS = 100
"""How many doubtful links are followed since the last new picture, before the rest are left."""
DOUBTS_AT_ONCE = 50

# A page lies in one site only. Given the site too, SQLite would go through all its mentions.
_SHOWS_PICTURES = exists().where(web_mentions.c.page == web_urls.c.url).correlate(web_urls)


def begin(connection: Connection, site: Site) -> None:
    _empty_queues(connection, site)
    site.round, site.phase, site.tally, site.limits = site.round + 1, Phase.LINKS, Counter(), []
    site.started_at, site.finished_at = time.time(), None
    hosts.start_afresh(connection)
    frontier = Frontier(connection, site)
    for url in (*usual_sitemaps(site), *site.sitemaps):
        frontier.add(url, Kind.SITEMAP)
    for url in site.seeds:
        frontier.add_page(url, 0)
    frontier.save()


def usual_sitemaps(site: Site) -> set[str]:
    return {f"{site.root}sitemap.xml", f"{origin_of(site.root)}/sitemap.xml"}


def is_stalled(connection: Connection, site: Site) -> bool:
    """Whether it takes `advance` for the site's crawl to go on, to end or to begin again."""
    if site.phase == Phase.DONE:
        return site.due_at is not None and site.due_at <= time.time()
    waiting = select(web_urls.c.url).where(is_waiting(site)).limit(1)
    return site.tally["bytes"] >= site.max_bytes or connection.scalar(waiting) is None


def is_waiting(site: Site) -> ColumnElement[bool]:
    return _is_queued(site) & (web_urls.c.queue != LATER)


def advance(connection: Connection, site: Site) -> None:
    """The next step for a site that `is_stalled`."""
    if site.phase == Phase.DONE:
        begin(connection, site)
    elif site.tally["bytes"] >= site.max_bytes:
        site.reach("bytes")
        _finish(connection, site)
    elif site.phase == Phase.STRAYS:
        _drop_unreached(connection, site)
        _finish(connection, site)
    elif not _follow_doubtful(connection, site):
        _check_strays(connection, site)


def _follow_doubtful(connection: Connection, site: Site) -> bool:
    later = select(web_urls.c.url).where(web_urls.c.site == site.root, web_urls.c.queue == LATER)
    urls = connection.scalars(later.order_by(web_urls.c.depth).limit(DOUBTS_AT_ONCE)).all()
    if urls and site.tally["doubts"] >= DOUBTS:
        site.reach("endless")
        return False
    frontier = Frontier(connection, site)
    frontier.look_up(urls)
    site.tally["doubts"] += (taken := sum(map(frontier.take_up, urls)))
    frontier.save()
    return taken > 0


def _check_strays(connection: Connection, site: Site) -> None:
    """A page is not gone just because this round has not come upon it."""
    _empty_queues(connection, site)
    site.phase = Phase.STRAYS
    strays = select(web_urls.c.url).where(_unreached(site), _SHOWS_PICTURES)
    urls = connection.scalars(strays.limit(site.max_pages)).all()
    frontier = Frontier(connection, site)
    frontier.look_up(urls)
    for url in urls:
        frontier.take_up(url, UNLINKED)
    frontier.save()


def _drop_unreached(connection: Connection, site: Site) -> None:
    connection.execute(web_urls.delete().where(_unreached(site), ~_SHOWS_PICTURES, ~IS_MENTIONED))


def _finish(connection: Connection, site: Site) -> None:
    _empty_queues(connection, site)
    site.phase, site.finished_at = Phase.DONE, time.time()
    sites.save(connection, site)
    hosts.drop_idle(connection, site.finished_at)


def _empty_queues(connection: Connection, site: Site) -> None:
    connection.execute(web_urls.update().where(_is_queued(site)).values(queue=None, round=0))


def _is_queued(site: Site) -> ColumnElement[bool]:
    return (web_urls.c.site == site.root) & web_urls.c.queue.is_not(None)


def _unreached(site: Site) -> ColumnElement[bool]:
    return (web_urls.c.site == site.root) & (web_urls.c.round != site.round)
