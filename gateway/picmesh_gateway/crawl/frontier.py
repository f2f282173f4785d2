"""The frontier: a site's URLs, and the limits on which of them a round takes up."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, select

from picmesh.urls import origin_of
from picmesh.v1.crawl_pb2 import WebPage
from picmesh_gateway.catalog.database import batches, upsert
from picmesh_gateway.catalog.web_schema import web_urls
from picmesh_gateway.crawl import hosts, removal, sites
from picmesh_gateway.crawl.boundaries import is_under, key_of, logs_out, repeats_itself
from picmesh_gateway.crawl.sites import Site

MAX_PICTURES = 2_000_000  # in one round
MAX_SITEMAPS = 1000
# For a site without a depth of its own:
MAX_DEPTH = 250
MAX_BARREN = 30

LATER = "later"
"""The queue of doubtful links, which wait until nothing else is left."""
UNLINKED = 2**20
"""The depth of a page that nothing links to any more. Its own links are not followed."""


class Kind(IntEnum):
    """What a URL is expected to hold, in the order of fetching."""

    SITEMAP = 0
    PICTURE = 1
    LINKED_PICTURE = 2  # only its name says so: a wiki's "File:Owl.jpg" is a page
    PAGE = 3


@dataclass
class Entry:
    site: str
    url: str
    kind: int = Kind.PAGE
    round: int = 0
    """The last one that came upon it."""
    queue: str | None = None
    """The origin that it waits for, or `LATER`."""
    depth: int = 0
    barren: int = 0
    """How many pages in a row, on the way to it, showed no new picture."""
    referrer: str | None = None
    listed: bytes | None = None
    """The `WebLink` of a sitemap that lists pictures for it."""
    target: str | None = None
    """Where a picture or a sitemap has been redirected to. It keeps its own URL."""
    hops: int = 0
    attempts: int = 0
    problem: str | None = None
    read_from: str | None = None
    validators: bytes | None = None
    """The `Validators` that `read_from` gave."""
    file: bytes | None = None
    """A `WebFile`."""

    @property
    def address(self) -> str:
        return self.target or self.url


_COLUMNS = [web_urls.c[each.name] for each in fields(Entry)]

Entries = Select[*tuple[Any, ...]]
"""A query whose rows make `Entry`s."""


def entries(*conditions: ColumnElement[bool]) -> Entries:
    return select(*_COLUMNS).where(*conditions)


class Frontier:
    """One site's, within one transaction. Nothing is written before `save`."""

    def __init__(self, connection: Connection, site: Site) -> None:
        self.site = site
        self._connection = connection
        self._here = web_urls.c.site == site.root
        self._excluded = set(map(key_of, removal.excluded(connection)))
        self._known: dict[str, Entry] = {}
        self._changed: dict[str, Entry] = {}
        self._pages: dict[str, WebPage | None] = {}

    def look_up(self, urls: Iterable[str]) -> None:
        """Spares `entry` a query for each."""
        for batch in batches(set(urls).difference(self._known)):
            self._known |= {url: Entry(self.site.root, url) for url in batch}
            rows = self._connection.execute(entries(self._here, web_urls.c.url.in_(batch)))
            self._known |= {row.url: Entry(*row) for row in rows}

    def entry(self, url: str) -> Entry:
        if url not in self._known:
            self.look_up([url])
        return self._known[url]

    def change(self, entry: Entry) -> None:
        self._changed[entry.url] = entry

    def page_of(self, entry: Entry) -> WebPage | None:
        """What it held when it was last read."""
        if entry.url in self._pages:
            return self._pages[entry.url]
        query = select(web_urls.c.page).where(self._here, web_urls.c.url == entry.url)
        stored = self._connection.scalar(query)
        return WebPage.FromString(zlib.decompress(stored)) if stored else None

    def keep_page(self, entry: Entry, page: WebPage | None) -> None:
        self._pages[entry.url] = page

    def excludes(self, url: str) -> bool:
        removed = bool(self._excluded) and is_under(url, self._excluded)
        return removed or (bool(self.site.logins) and logs_out(url))

    def add(self, url: str, kind: Kind, depth: int = 0, hops: int = 0) -> bool:
        """Queue a picture or a sitemap. Returns whether it is new to this round."""
        entry = self.entry(url)
        if entry.round == self.site.round or self.excludes(url) or not self.make_room(kind):
            return False
        self._queue(entry, kind, depth)
        entry.hops = hops
        return True

    def add_page(
        self,
        url: str,
        depth: int,
        *,
        barren: int = 0,
        referrer: str | None = None,
        doubtful: bool = False,
    ) -> Entry | None:
        """Queue a page, within the site's limits. Returns its entry if it is in this round."""
        site, entry = self.site, self.entry(url)
        if entry.round == site.round and (entry.queue != LATER or doubtful):
            if entry.queue and (depth < entry.depth or barren < entry.barren):
                entry.depth, entry.barren = min(depth, entry.depth), min(barren, entry.barren)
                self.change(entry)
            return entry
        if not site.covers(url) or self.excludes(url) or repeats_itself(url):
            return None
        if depth > (MAX_DEPTH if site.depth is None else site.depth):
            site.reach("endless" if site.depth is None else "depth")
        elif site.depth is None and barren > MAX_BARREN:
            site.reach("endless")
        elif self._may_defer() if doubtful else self.make_room(Kind.PAGE):
            self._queue(entry, Kind.PAGE, depth)
            entry.barren, entry.referrer, entry.listed = barren, referrer, None
            entry.queue = LATER if doubtful else entry.queue
            return entry
        return None

    def take_up(self, url: str, depth: int | None = None) -> bool:
        """Queue a page that was put off or left behind, if there is room."""
        entry = self.entry(url)
        if room := self.make_room(Kind.PAGE):
            self._queue(entry, Kind.PAGE, entry.depth if depth is None else depth)
        return room

    def make_room(self, kind: Kind) -> bool:
        name, most = {
            Kind.PAGE: ("pages", self.site.max_pages),
            Kind.SITEMAP: ("sitemaps", MAX_SITEMAPS),
        }.get(kind, ("pictures", MAX_PICTURES))
        if room := self.site.tally[f"queued {name}"] < most:
            self.site.tally[f"queued {name}"] += 1
        else:
            self.site.reach(name)
        return room

    def _may_defer(self) -> bool:
        self.site.tally["put off"] += 1
        return self.site.tally["put off"] <= self.site.max_pages

    def _queue(self, entry: Entry, kind: Kind, depth: int) -> None:
        entry.kind, entry.depth, entry.round = kind, depth, self.site.round
        entry.queue, entry.target, entry.problem = origin_of(entry.url), None, None
        entry.hops = entry.attempts = 0
        self.change(entry)

    def save(self) -> None:
        changed = self._changed.values()
        sites.save(self._connection, self.site)
        upsert(self._connection, web_urls, list(map(vars, changed)))
        hosts.add(self._connection, {e.queue for e in changed if e.queue and e.queue != LATER})
        if pages := [
            {"at": url, "page": page and zlib.compress(page.SerializeToString(), 1)}
            for url, page in self._pages.items()
        ]:
            one = self._here & (web_urls.c.url == bindparam("at"))
            self._connection.execute(web_urls.update().where(one), pages)
        self._changed, self._pages = {}, {}
