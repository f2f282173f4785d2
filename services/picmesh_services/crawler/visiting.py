"""A polite visit to one host: robots.txt first, then a few requests at a time, spaced out."""

import asyncio
import time
from collections import deque
from contextlib import suppress

from picmesh.urls import resolve
from picmesh.v1.crawl_pb2 import Fetch, Fetched, Visit, VisitReport
from picmesh_services.crawler.fetching import Fetcher
from picmesh_services.crawler.robots import Rules, parse_rules

_TROUBLE = (Fetched.OUTCOME_BUSY, Fetched.OUTCOME_NO_ANSWER, Fetched.OUTCOME_TIMED_OUT)


class Visitor:
    def __init__(self, visit: Visit, fetcher: Fetcher, closing: asyncio.Event) -> None:
        """Once `closing` is set, only the visit's first request may still begin."""
        self._visit, self._fetcher, self._closing = visit, fetcher, closing
        self._left = deque(visit.fetches)
        self._budget = visit.budget
        self._next_at = time.monotonic() + visit.wait
        self._report = VisitReport()

    async def run(self, connections: int) -> VisitReport:
        report = self._report
        await asyncio.sleep(self._visit.wait)
        if rules := await self._rules():
            base = self._visit.origin
            report.sitemaps.extend(filter(None, (resolve(url, base) for url in rules.sitemaps)))
            delay = max(self._visit.delay, rules.delay)
            if report.HasField("robots"):
                self._next_at = time.monotonic() + delay
            # Crawl-delay is a plea for one request at a time.
            workers = 1 if rules.delay else connections
            await asyncio.gather(*(self._work(rules, delay) for _ in range(workers)))
        report.wait = max(0, max(self._next_at, self._fetcher.resume_at) - time.monotonic())
        report.slowest = self._fetcher.slowest
        return report

    async def _rules(self) -> Rules | None:
        if self._visit.HasField("robots"):
            return parse_rules(self._visit.robots)
        found = await self._fetcher.robots()
        if isinstance(found, Fetched):
            self._report.barred.CopyFrom(found)
            return None
        self._report.robots = found
        return parse_rules(found)

    async def _work(self, rules: Rules, delay: float) -> None:
        while fetch := await self._take(rules, delay):
            fetched = await self._fetcher.fetch(fetch)
            self._report.fetched.append(fetched)
            self._budget -= fetched.received
            if fetched.outcome in _TROUBLE:
                self._left.clear()

    async def _take(self, rules: Rules, delay: float) -> Fetch | None:
        """The next fetch, once it is time for it."""
        while self._left and self._budget > 0:
            early = self._next_at - time.monotonic()
            if not rules.allow(self._left[0].url):
                forbidden = Fetched(outcome=Fetched.OUTCOME_FORBIDDEN, url=self._left.popleft().url)
                self._report.fetched.append(forbidden)
            elif self._closing.is_set() and (self._report.fetched or early > 0.01):
                break
            elif early > 0:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closing.wait(), early)
            else:
                self._next_at = time.monotonic() + delay
                return self._left.popleft()
        return None
