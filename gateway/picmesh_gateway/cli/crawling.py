"""`crawl`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from picmesh.errors import BadInput, Unavailable
from picmesh_gateway.cli.indexing import SHOWN
from picmesh_gateway.cli.options import JsonOption, LibraryOption, open_library
from picmesh_gateway.cli.terminal import note, say, say_json

if TYPE_CHECKING:
    from picmesh_gateway.cli.progress import Meter
    from picmesh_gateway.crawl.registering import SiteRequest
    from picmesh_gateway.library import Library

_LIMITS = {
    "depth": "Some pages lie deeper than --depth.",
    "pages": "It stopped at --max-pages.",
    "bytes": "It stopped at --max-bytes. The next crawl gets further.",
    "endless": "Links that seemed endless were left. --depth N follows them.",
}


def crawl(
    urls: Annotated[
        list[str] | None,
        typer.Argument(
            help="Where to start: each stands for its folder. Default: all known sites."
        ),
    ] = None,
    depth: Annotated[
        str | None,
        typer.Option(metavar="N", help="Links to follow. auto: while they lead to new pictures."),
    ] = None,
    max_pages: Annotated[int | None, typer.Option(metavar="N", help="Default: 100,000.")] = None,
    max_bytes: Annotated[
        str | None, typer.Option(metavar="SIZE", help="For each crawl. Default: 20GB.")
    ] = None,
    delay: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="Between requests. Default: 0.25; 0 on loopback."),
    ] = None,
    refresh_hours: Annotated[
        float | None,
        typer.Option(metavar="N", help="How often a server crawls again. Default: 24. 0: never."),
    ] = None,
    header: Annotated[
        list[str] | None,
        typer.Option(
            metavar="'NAME: VALUE'", help="For a login. @FILE reads them; '' clears them."
        ),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="HOST[:PORT]", help="Another private host to take pictures from."),
    ] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Index the pictures of web sites, and return when all are searchable.

    A site keeps its options. A crawl that was interrupted goes on where it stopped.
    """
    from picmesh_gateway.cli.progress import Meter
    from picmesh_gateway.cli.waiting import Backlog
    from picmesh_gateway.jobs import running
    from picmesh_gateway.status import library_status

    started = time.monotonic()
    given = {
        "max_pages": max_pages,
        "max_bytes": max_bytes,
        "delay": delay,
        "refresh_hours": refresh_hours,
        "headers": header and _headers(header),
    }
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if depth is not None:
        options["depth"] = None if depth == "auto" else depth
    if (options or allow_host) and not urls:
        raise BadInput("Name the sites that these options are for.")
    requests = _requests(urls or [], options)

    with open_library(library, create=bool(urls)) as opened:
        roots = _register(opened, requests, allow_host or [])
        with running(opened, ["combiner", "indexer", "crawler"]) as jobs:
            with Meter("pages and pictures") as meter:
                jobs.wait(lambda: _has_ended(opened, roots, meter))
            with Meter() as meter:
                jobs.wait(Backlog(opened, meter))
        reports = _reports(opened, roots)
        mistaken = _drop_mistaken(opened, reports)
        status = library_status(opened)

    if as_json:
        seconds = round(time.monotonic() - started, 2)
        say_json(status.model_dump() | {"crawled": reports, "seconds": seconds})
    else:
        for report in reports:
            _print(report)
        say(f"{status.images:,} pictures are searchable.")
        if status.failed:
            say(f"`picmesh status` lists {status.failed:,} that could not be indexed in full.")
    _note_troubles(reports, mistaken)


def _headers(given: Sequence[str]) -> dict[str, str]:
    from picmesh.text import decode

    texts = (decode(Path(g[1:]).read_bytes()) if g.startswith("@") else g for g in given)
    split = [line.partition(":") for text in texts for line in text.splitlines() if line.strip()]
    if not all(colon for _, colon, _ in split):
        raise BadInput("--header takes 'NAME: VALUE', or @FILE with one such on each line.")
    return {name.strip(): value for name, _, value in split}


def _requests(urls: Sequence[str], options: dict[str, Any]) -> list["SiteRequest"]:
    from pydantic import ValidationError

    from picmesh.urls import origin_of
    from picmesh_gateway.crawl.registering import SiteRequest

    try:
        requests = [SiteRequest(url=url, **options) for url in urls]
    except ValidationError as error:
        problem = error.errors()[0]
        option = str(problem["loc"][0]).replace("_", "-").replace("headers", "header")
        raise BadInput(f"--{option}: {problem['msg']}") from None
    if len({origin_of(request.start) for request in requests}) > 1 and options.get("headers"):
        raise BadInput("A login is for one host. Crawl the others with a command of their own.")
    return requests


def _register(
    library: "Library", requests: Sequence["SiteRequest"], allowed: Sequence[str]
) -> list[str]:
    """Start the crawls, and return the sites' roots."""
    from picmesh.urls import host_of
    from picmesh_gateway.crawl import rounds, sites
    from picmesh_gateway.crawl.registering import register

    named = {*map(sites.host_named, allowed), *(host_of(request.start) for request in requests)}
    with library.catalog.write() as connection:
        for request in requests:
            register(connection, request, named)
        known = sites.load(connection)
        if requests:
            return [s.root for s in known if any(s.covers(r.start) for r in requests)]
        if not known:
            raise BadInput("This library has no web sites yet. Name one: `picmesh crawl URL`.")
        for site in known:
            if site.phase == sites.Phase.DONE:
                rounds.begin(connection, site)
        return [site.root for site in known]


def _has_ended(library: "Library", roots: Sequence[str], meter: "Meter") -> bool:
    from picmesh_gateway.catalog import services
    from picmesh_gateway.crawl import sites
    from picmesh_gateway.crawl.leasing import crawling_service
    from picmesh_gateway.crawl.progress import site_status

    with library.catalog.read() as connection:
        ours = [site_status(connection, s) for s in sites.load(connection) if s.root in roots]
        crawler = crawling_service(services.load(connection))
    fetched = sum(site.pages + site.pictures for site in ours)
    trouble = f"crawler: {crawler.detail}" if crawler and crawler.detail else ""
    meter.show("Fetched", fetched, fetched + sum(site.waiting for site in ours), trouble)
    return all(site.state != "crawling" for site in ours)


def _reports(library: "Library", roots: Sequence[str]) -> list[dict[str, Any]]:
    from picmesh_gateway.crawl import sites
    from picmesh_gateway.crawl.progress import site_problems, site_status

    with library.catalog.read() as connection:
        return [
            site_status(connection, site).model_dump()
            | {"skipped": [problem.model_dump() for problem in site_problems(connection, site)]}
            for site in sites.load(connection)
            if site.root in roots
        ]


def _print(report: dict[str, Any]) -> None:
    counts = ", ".join(f"{name} {report[name]:,}" for name in ("pages", "pictures", "unchanged"))
    say(f"Crawled {report['url']} in {report['seconds']:.1f} s: {counts}.")
    for limit in report["limits"]:
        say("  " + _LIMITS.get(limit, f"It stopped at the limit on {limit}."))
    if report["problems"]:
        say(f"Skipped: {report['problems']:,}")
    for problem in report["skipped"][:SHOWN]:
        say(f"  {problem['url']}: {problem['cause']}")
    if report["problems"] > SHOWN:
        say("  Add --json to list more.")


def _drop_mistaken(library: "Library", reports: Sequence[dict[str, Any]]) -> list[str]:
    """A new site that gave nothing is most likely mistyped, and is not worth trying every day."""
    from picmesh_gateway.crawl import sites

    failed = {report["url"] for report in reports if report["state"] == "failed"}
    with library.catalog.write() as connection:
        mistaken = [s for s in sites.load(connection) if s.root in failed and s.round == 1]
        for site in mistaken:
            sites.delete(connection, site)
    return [site.root for site in mistaken]


def _note_troubles(reports: Sequence[dict[str, Any]], mistaken: Sequence[str]) -> None:
    for report in reports:
        if report["state"] == "blocked":
            raise Unavailable("The crawler service is switched off. See `picmesh status`.")
        if report["state"] == "paused":
            note(f"{report['url']} asks for a pause until {report['next']}. Crawl again then.")
        elif report["state"] == "failed" and report["url"] not in mistaken:
            note(f"Nothing could be read from {report['url']}. What is only out of reach is kept.")
    if mistaken:
        raise Unavailable(f"Nothing could be read from {', '.join(mistaken)}, so it was not added.")
