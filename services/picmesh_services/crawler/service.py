"""One call: a visit to each of several hosts, all at once."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version

import httpcore

from picmesh.errors import BadInput
from picmesh.plugin import Service
from picmesh.v1.crawl_pb2 import CrawlReply, CrawlRequest, Visit, VisitReport
from picmesh.v1.service_pb2 import Output, Task
from picmesh_services.crawler.addresses import GuardedNetwork
from picmesh_services.crawler.fetching import Fetcher
from picmesh_services.crawler.plugin import CrawlerPlugin
from picmesh_services.crawler.robots import AGENT
from picmesh_services.crawler.visiting import Visitor


class Crawler(Service):
    def __init__(self, settings: CrawlerPlugin, store: Callable[[bytes], str]) -> None:
        self._settings, self._store = settings, store
        self._tls = httpcore.default_ssl_context()
        about = "; ".join(filter(None, ["image search crawler", settings.contact]))
        self._agent = f"{AGENT}/{version('picmesh')} ({about})"

    def analyze(self, task: Task) -> Output:
        raise BadInput("The crawler fetches pictures, and does not analyse them.")

    def crawl(self, request: CrawlRequest) -> CrawlReply:
        return CrawlReply(reports=asyncio.run(self._visit_all(request)))

    async def _visit_all(self, request: CrawlRequest) -> list[VisitReport]:
        loop, closing = asyncio.get_running_loop(), asyncio.Event()
        loop.call_later(request.start_within, closing.set)
        cut_off = loop.time() + request.cut_off

        async def make(visit: Visit) -> VisitReport:
            network = GuardedNetwork(visit.private_hosts)
            pool = httpcore.AsyncConnectionPool(
                self._tls, max_connections=self._settings.connections, network_backend=network
            )
            async with pool:
                fetcher = Fetcher(pool, visit, self._agent, self._settings, self._store, cut_off)
                report = await Visitor(visit, fetcher, closing).run(self._settings.connections)
            closing.set()  # this host has more to give, and should not wait for slower ones
            return report

        return await asyncio.gather(*map(make, request.visits))
