"""What `crawl` shows while it runs, and when it has ended."""

from collections.abc import Sequence

from sqlalchemy import Connection

from picmesh.errors import Unavailable
from picmesh_gateway.catalog import services
from picmesh_gateway.cli.progress import Meter
from picmesh_gateway.cli.terminal import SHOWN, note, say
from picmesh_gateway.cli.waiting import Lookout
from picmesh_gateway.crawl import sites
from picmesh_gateway.crawl.leasing import crawling_service
from picmesh_gateway.crawl.progress import SiteReport, site_status
from picmesh_gateway.library import Library

_LIMITS = {
    "depth": "Some pages lie deeper than --depth.",
    "pages": "It stopped at --max-pages.",
    "bytes": "It stopped at --max-bytes. The next crawl gets further.",
    "endless": "Links that seemed endless were left. --depth N follows them.",
}


class Crawling(Lookout):
    """Finished once none of these sites is being crawled."""

    def __init__(self, library: Library, roots: Sequence[str], meter: Meter) -> None:
        super().__init__(library, meter)
        self._roots = roots

    def _look(self, connection: Connection) -> bool:
        ours = [site_status(connection, s) for s in sites.load(connection) if s.root in self._roots]
        crawler = crawling_service(services.load(connection))
        fetched = sum(site.pages + site.pictures for site in ours)
        trouble = f"crawler: {crawler.detail}" if crawler and crawler.detail else ""
        self._meter.show("Fetched", fetched, fetched + sum(site.waiting for site in ours), trouble)
        return all(site.state != "crawling" for site in ours)


def print_report(report: SiteReport) -> None:
    counts = f"pages {report.pages:,}, pictures {report.pictures:,}, unchanged {report.unchanged:,}"
    say(f"Crawled {report.url} in {report.seconds:.1f} s: {counts}.")
    for limit in report.limits:
        say("  " + _LIMITS.get(limit, f"It stopped at the limit on {limit}."))
    if report.problems:
        say(f"Skipped: {report.problems:,}")
    for problem in report.skipped[:SHOWN]:
        say(f"  {problem.url}: {problem.cause}")
    if report.problems > SHOWN:
        say("  Add --json to list more.")


def note_troubles(reports: Sequence[SiteReport], mistaken: Sequence[str]) -> None:
    """Raises `Unavailable` for those that should fail the command."""
    for report in reports:
        if report.state == "blocked":
            raise Unavailable("The crawler service is switched off. See `picmesh status`.")
        if report.state == "paused":
            note(f"{report.url} asks for a pause until {report.next}. Crawl again then.")
        elif report.state == "failed" and report.url not in mistaken:
            note(f"Nothing could be read from {report.url}. What is only out of reach is kept.")
    if mistaken:
        raise Unavailable(f"Nothing could be read from {', '.join(mistaken)}, so it was not added.")
