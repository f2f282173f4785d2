"""What a visit's outcomes mean for a site: new URLs to fetch, and pictures gained or lost."""

import time
from collections.abc import Callable, Iterator

from sqlalchemy import Connection

from picmesh.urls import names_picture, origin_of
from picmesh.v1.crawl_pb2 import Fetched, VisitReport, WebLink, WebPage, WebPicture, WebText
from picmesh_gateway.crawl import hosts, publishing, sites
from picmesh_gateway.crawl.boundaries import is_doubtful, key_of
from picmesh_gateway.crawl.frontier import MAX_SITEMAPS, UNLINKED, Entry, Frontier, Kind
from picmesh_gateway.crawl.leasing import Lease
from picmesh_gateway.crawl.publishing import Mentions
from picmesh_gateway.crawl.rounds import usual_sitemaps

MAX_HOPS = 8

_TRIES = {
    Fetched.OUTCOME_SERVER_ERROR: 2,
    Fetched.OUTCOME_NO_ANSWER: 2,
    Fetched.OUTCOME_TIMED_OUT: 2,
    Fetched.OUTCOME_LOST: 3,
    Fetched.OUTCOME_BUSY: 5,
}
# Elsewhere these go without saying. Of a start URL, they explain why nothing is found.
_OF_A_START = {
    Fetched.OUTCOME_FORBIDDEN: "robots.txt forbids it",
    Fetched.OUTCOME_NOTHING: "it is neither a page nor a picture to index",
}


def record(connection: Connection, lease: Lease, report: VisitReport) -> None:
    """Note what the visit found, and end its lease. The site may have changed in the meantime."""
    host = hosts.get(connection, lease.visit.origin)
    host.after(report, time.time())
    hosts.save(connection, [host])
    fetched = list(report.fetched)
    if report.barred.outcome == Fetched.OUTCOME_PRIVATE:
        fetched = all_ended(lease, Fetched.OUTCOME_PRIVATE, report.barred.problem)
    has_rules = report.HasField("robots") or bool(report.sitemaps)
    record_outcomes(connection, lease, fetched, list(report.sitemaps) if has_rules else None)


def all_ended(lease: Lease, outcome: Fetched.Outcome.ValueType, problem: str) -> list[Fetched]:
    return [Fetched(url=f.url, outcome=outcome, problem=problem) for f in lease.visit.fetches]


def record_outcomes(
    connection: Connection, lease: Lease, outcomes: list[Fetched], sitemaps: list[str] | None = None
) -> None:
    """`sitemaps` are those that the host's robots.txt names, if that is known."""
    if (site := sites.get(connection, lease.site)) is None:
        return
    frontier = Frontier(connection, site)
    if sitemaps is not None and key_of(lease.visit.origin) == key_of(origin_of(site.root)):
        site.sitemaps = sitemaps[:MAX_SITEMAPS]
        for url in site.sitemaps:
            frontier.add(url, Kind.SITEMAP)
    recorder = _Recorder(frontier)
    frontier.look_up(entry.url for entry in lease.entries.values())
    for fetched in outcomes:
        site.tally["bytes"] += fetched.received
        entry = frontier.entry(lease.entries[fetched.url].url)
        if entry.queue == lease.visit.origin and entry.address == fetched.url:
            recorder.note(entry, fetched)
    mentions = recorder.follow_pages()
    frontier.save()
    affected = publishing.replace_mentions(connection, site, mentions)
    publishing.publish(connection, site, affected | recorder.new_files)


class _Recorder:
    def __init__(self, frontier: Frontier) -> None:
        self._frontier, self._site = frontier, frontier.site
        self._pages: dict[str, WebPage | None] = {}
        """Those whose links and pictures are yet to be taken up. None for one that is gone."""
        self.new_files: set[str] = set()
        """The URLs whose picture has come, changed or gone."""

    def note(self, entry: Entry, fetched: Fetched) -> None:
        self._frontier.change(entry)
        entry.attempts += 1
        if entry.attempts < _TRIES.get(fetched.outcome, 0):
            return
        entry.queue, entry.problem = None, fetched.problem.replace("\0", "") or None
        handle: Callable[[Entry, Fetched], None] = {
            Fetched.OUTCOME_READ: self._replace,
            Fetched.OUTCOME_NOTHING: self._replace,
            Fetched.OUTCOME_FORBIDDEN: self._replace,
            Fetched.OUTCOME_MOVED: self._redirect,
            Fetched.OUTCOME_DIVERTED: self._redirect,
        }.get(fetched.outcome, self._keep)
        handle(entry, fetched)
        if entry.url in usual_sitemaps(self._site) and entry.url not in self._site.sitemaps:
            entry.problem = None  # it was only a guess
        elif entry.kind == Kind.PAGE and entry.depth == 0:
            entry.problem = entry.problem or _OF_A_START.get(fetched.outcome)
        tally = self._site.tally
        tally["problems"] += entry.problem is not None
        is_read = fetched.outcome in (Fetched.OUTCOME_READ, Fetched.OUTCOME_UNCHANGED)
        if is_read and entry.kind != Kind.SITEMAP:
            tally["pictures" if entry.file else "pages"] += 1
            tally["unchanged"] += fetched.outcome == Fetched.OUTCOME_UNCHANGED

    def _keep(self, entry: Entry, _: Fetched) -> None:
        """Unchanged, or out of reach: what it held last time still counts, links and all."""
        if entry.kind != Kind.PICTURE and (page := self._frontier.page_of(entry)) is not None:
            self._take_page(entry, page)

    def _replace(self, entry: Entry, fetched: Fetched) -> None:
        file = fetched.file.SerializeToString() or None
        page = fetched.page if fetched.HasField("page") else None
        if file != entry.file:
            self.new_files.add(entry.url)
            if entry.kind == Kind.PAGE and entry.referrer:  # a plain link has led to a picture
                self._look_again(self._frontier.entry(entry.referrer))
        entry.file, entry.read_from, entry.validators = file, None, None
        if file or page is not None:
            entry.read_from, entry.validators = fetched.url, fetched.validators.SerializeToString()
        if entry.kind != Kind.PICTURE:
            if file and entry.url in self._site.seeds:
                page = WebPage(pictures=[WebPicture(url=entry.url, shown=True)])
            self._frontier.keep_page(entry, page)
            self._take_page(entry, page)

    def _take_page(self, entry: Entry, page: WebPage | None) -> None:
        if entry.kind == Kind.LINKED_PICTURE and page is not None:
            # It was queued as a picture, so the limits on pages have yet to be applied.
            too_deep = self._site.depth is not None and entry.depth > self._site.depth
            if too_deep or not self._frontier.make_room(Kind.PAGE):
                return
        self._pages[entry.url] = page

    def _look_again(self, entry: Entry) -> None:
        if entry.round == self._site.round and entry.queue is None and entry.url not in self._pages:
            self._pages[entry.url] = self._frontier.page_of(entry)

    def _redirect(self, entry: Entry, fetched: Fetched) -> None:
        target = fetched.location
        if entry.hops >= MAX_HOPS or target in (entry.url, entry.address):
            entry.problem = "it redirects without end"
        elif self._frontier.excludes(target):
            pass
        elif entry.kind != Kind.PAGE or entry.target or names_picture(target):
            entry.target, entry.queue = target, origin_of(target)
            entry.hops, entry.attempts = entry.hops + 1, 0
            return
        elif self._site.covers(target):
            self._hand_over(entry, target)
        elif entry.depth == 0:
            entry.problem = f"it redirects to {target}, outside the site"
        # A diversion may lead to a login form, which says nothing of the page itself.
        if fetched.outcome == Fetched.OUTCOME_DIVERTED:
            self._keep(entry, fetched)
        else:
            self._replace(entry, Fetched())

    def _hand_over(self, entry: Entry, target: str) -> None:
        """A page is known by its final URL, which gets the place that this one had."""
        self._site.tally["queued pages"] -= 1
        is_new = self._frontier.entry(target).round != self._site.round
        depth = 0 if entry.depth == UNLINKED else entry.depth
        successor = self._frontier.add_page(target, depth, barren=entry.barren)
        if successor and is_new:
            successor.depth, successor.hops = entry.depth, entry.hops + 1
            successor.listed = entry.listed
        elif successor and entry.hops and not (successor.queue or successor.read_from):
            entry.problem = f"it redirects to {target}, which leads to no page"

    def follow_pages(self) -> Mentions:
        """Queue what the pages lead to. Returns the pictures that each mentions."""
        mentions: Mentions = {}
        while self._pages:
            pages, self._pages = self._pages, {}
            self._frontier.look_up(url for page in pages.values() for url in _urls_in(page))
            for url, page in pages.items():
                entry = self._frontier.entry(url)
                if entry.kind == Kind.SITEMAP:
                    self._follow_sitemap(entry, page or WebPage())
                else:
                    mentions[url] = {} if page is None else self._follow_page(entry, page)
        return mentions

    def _follow_sitemap(self, entry: Entry, sitemap: WebPage) -> None:
        for url in sitemap.sitemaps:
            self._frontier.add(url, Kind.SITEMAP)
        for link in sitemap.links:
            if (listed := self._frontier.add_page(link.url, 1)) and link.pictures:
                listed.listed = link.SerializeToString()
                self._frontier.change(listed)
                self._look_again(listed)

    def _follow_page(self, entry: Entry, page: WebPage) -> publishing.Pictures:
        frontier, depth = self._frontier, entry.depth + 1
        pictures = [p for p in self._pictures_of(entry, page) if not frontier.excludes(p.url)]
        kinds = {True: Kind.PICTURE, False: Kind.LINKED_PICTURE}
        if fruitful := sum(frontier.add(p.url, kinds[p.shown], depth) for p in pictures):
            self._site.tally["doubts"] = 0
        barren = 0 if fruitful else entry.barren + 1
        wary = not fruitful and self._site.depth is None
        for link in page.links if entry.depth < UNLINKED else ():
            doubtful = wary and is_doubtful(entry.url, link.url)
            frontier.add_page(link.url, depth, barren=barren, referrer=entry.url, doubtful=doubtful)
        return publishing.describe(pictures, page.title)

    def _pictures_of(self, entry: Entry, page: WebPage) -> Iterator[WebPicture]:
        if page.no_pictures:
            return
        yield from page.pictures
        yield from WebLink.FromString(entry.listed or b"").pictures
        for link in page.links:
            if self._frontier.entry(link.url).file:
                yield WebPicture(url=link.url, texts=[WebText(field="link_text", value=link.text)])


def _urls_in(page: WebPage | None) -> Iterator[str]:
    if page is not None:
        yield from (link.url for link in page.links)
        yield from (picture.url for picture in page.pictures)
