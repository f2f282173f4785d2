"""Choosing what to fetch next, and from whom."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from sqlalchemy import Connection

from picmesh.blobs import Blobs
from picmesh.network import is_loopback
from picmesh.v1.crawl_pb2 import Fetch, Validators, Visit, WebFile
from picmesh_gateway.catalog.services import Known, Registry
from picmesh_gateway.catalog.web_schema import web_hosts, web_urls
from picmesh_gateway.crawl import hosts, sites
from picmesh_gateway.crawl.frontier import Entries, Entry, Kind, entries
from picmesh_gateway.crawl.hosts import Host
from picmesh_gateway.crawl.sites import Site

BATCH = 400
USUAL_DELAY = 0.25  # seconds between requests to a host, other than this machine
SOON = 0.25  # seconds that a visit may spend waiting for its host

_TURN = (web_urls.c.attempts, web_urls.c.kind, web_urls.c.depth)


@dataclass(frozen=True)
class Offer:
    """A host that has work and may be visited."""

    host: Host
    first: Entry

    @property
    def slow(self) -> bool:
        """What has failed once may be what made the host seem slow."""
        return self.host.slow or self.first.attempts > 0


@dataclass(frozen=True)
class Lease:
    site: str
    visit: Visit
    entries: Mapping[str, Entry]
    """As they were when it was taken, by the URL of each of the visit's fetches."""


def crawling_service(registry: Registry) -> Known | None:
    crawlers = (known for known in registry.values() if known.description.crawls)
    return next((known for known in crawlers if known.active), None)


def offers(connection: Connection, now: float) -> list[Offer]:
    free = hosts.load(connection, ~web_hosts.c.leased, hosts.HAS_WORK)
    return [
        Offer(host, Entry(*connection.execute(_in_turn(host).limit(1)).one()))
        for host in free
        if host.ready_at <= now + SOON or host.is_given_up(now)
    ]


def choose(connection: Connection, offer: Offer, named: Sequence[str], now: float) -> Lease | None:
    """`named` are the private hosts that every site may use."""
    first, host = offer.first, hosts.get(connection, offer.host.origin)
    if (site := sites.get(connection, first.site)) is None:
        return None
    alike = [web_urls.c.site == site.root, web_urls.c.attempts == first.attempts]
    if first.kind == Kind.SITEMAP:  # it may list pictures for the pages
        alike.append(web_urls.c.kind == Kind.SITEMAP)
    # A page that brings the crawler down takes its batch along, but not on the last try.
    size = BATCH if first.attempts < 2 else 1
    rows = connection.execute(_in_turn(host).where(*alike).limit(size))
    # Two pictures may have been redirected to one address. The second waits for the next visit.
    chosen = {entry.address: entry for entry in (Entry(*row) for row in rows)}
    visit = Visit(
        origin=host.origin,
        fetches=[_fetch(site, entry) for entry in chosen.values()],
        robots=host.rules(now),
        headers=site.headers_for(host.origin),
        private_hosts=[*site.private_hosts, *named],
        wait=min(max(0, host.ready_at - now), SOON),
        delay=_delay(site, host),
        budget=max(0, site.max_bytes - site.tally["bytes"]),
    )
    return Lease(site.root, visit, chosen)


def ask_again_for_lost_files(lease: Lease, blobs: Blobs) -> None:
    """The answer "not modified" is of no use for a picture that the blob store no longer has."""
    for fetch in lease.visit.fetches:
        file = lease.entries[fetch.url].file
        if file and WebFile.FromString(file).blob not in blobs:
            fetch.ClearField("validators")


def _in_turn(host: Host) -> Entries:
    return entries(web_urls.c.queue == host.origin).order_by(*_TURN)


def _delay(site: Site, host: Host) -> float:
    if site.delay is not None:
        return site.delay
    return 0 if is_loopback(urlsplit(host.origin).hostname or "") else USUAL_DELAY


def _fetch(site: Site, entry: Entry) -> Fetch:
    fetch = Fetch(url=entry.address, want=Fetch.WANT_PICTURE)
    if entry.kind == Kind.SITEMAP:
        fetch.want = Fetch.WANT_SITEMAP
    elif entry.kind != Kind.PICTURE and entry.target is None and site.covers(entry.url):
        fetch.want = Fetch.WANT_PAGE_OR_PICTURE
    if entry.validators and entry.read_from == entry.address:
        fetch.validators.CopyFrom(Validators.FromString(entry.validators))
    return fetch
