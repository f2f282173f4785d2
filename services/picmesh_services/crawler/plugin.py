"""Plugs the crawler in."""

from pydantic import Field

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import Description


class CrawlerPlugin(Plugin):
    contact: str = Field("", pattern="^[ -~]*$")
    """A URL or an e-mail address for the User-Agent header."""
    connections: int = Field(2, ge=1, le=16)
    """To one host."""
    timeout: float = Field(20, gt=0)
    """Seconds for one reply. A download that keeps up a fair pace is given longer."""
    max_page_bytes: int = Field(10 * 10**6, ge=1)
    max_picture_bytes: int = Field(50 * 10**6, ge=1)

    def describe(self) -> Description:
        return Description(name="crawler", version="1", crawls=True)

    def load(self, context: Context) -> Service:
        from picmesh_services.crawler.service import Crawler

        return Crawler(self, context.store)
