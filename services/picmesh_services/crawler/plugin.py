"""The crawler's settings and description."""

from pydantic import Field

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import Description


class CrawlerPlugin(Plugin):
    contact: str = Field(
        default="",
        pattern="^[ -~]*$",
        description="A URL or an e-mail address for the User-Agent header.",
    )
    connections: int = Field(default=2, ge=1, le=16, description="To one host.")
    timeout: float = Field(
        default=20,
        gt=0,
        description="Seconds for one reply. A download that keeps up a fair pace is given longer.",
    )
    max_page_bytes: int = Field(default=10 * 10**6, ge=1)
    max_picture_bytes: int = Field(default=50 * 10**6, ge=1)

    def describe(self) -> Description:
        return Description(name="crawler", version="1", crawls=True)

    def load(self, context: Context) -> Service:
        from picmesh_services.crawler.service import Crawler

        return Crawler(self, context.store)
