"""`crawl`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from picmesh.errors import BadInput
from picmesh_gateway.cli.options import JsonOption, LibraryOption, open_library
from picmesh_gateway.cli.terminal import say, say_json

if TYPE_CHECKING:
    from picmesh_gateway.crawl.registering import SiteRequest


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
    from picmesh_gateway.cli.crawl_reports import Crawling, note_troubles, print_report
    from picmesh_gateway.cli.progress import Meter
    from picmesh_gateway.cli.waiting import Backlog
    from picmesh_gateway.crawl.progress import site_reports
    from picmesh_gateway.crawl.registering import drop_mistaken, start_crawls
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
        with opened.catalog.write() as connection:
            roots = start_crawls(connection, requests, allow_host or [])
        with running(opened, ["combiner", "indexer", "crawler"]) as jobs:
            with Meter("pages and pictures") as meter:
                jobs.wait(Crawling(opened, roots, meter))
            with Meter() as meter:
                jobs.wait(Backlog(opened, meter))
        with opened.catalog.write() as connection:
            reports = site_reports(connection, roots)
            mistaken = drop_mistaken(connection, [r.url for r in reports if r.state == "failed"])
        status = library_status(opened)

    if as_json:
        seconds = round(time.monotonic() - started, 2)
        crawled = [report.model_dump() for report in reports]
        say_json(status.model_dump() | {"crawled": crawled, "seconds": seconds})
    else:
        for report in reports:
            print_report(report)
        say(f"{status.images:,} pictures are searchable.")
        if status.failed:
            say(f"`picmesh status` lists {status.failed:,} that could not be indexed in full.")
    note_troubles(reports, mistaken)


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
