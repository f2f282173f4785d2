"""`search`, `export`, `show`, `duplicates` and `status`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

from picmesh.errors import BadInput, TooLarge
from picmesh.limits import MAX_PAGE, MAX_UPLOAD_BYTES
from picmesh_gateway.cli.options import JsonOption, LibraryOption, open_library
from picmesh_gateway.cli.terminal import note, say, say_json

if TYPE_CHECKING:
    from picmesh_gateway.library import Library
    from picmesh_gateway.search.searcher import Searcher

T = TypeVar("T")

QueryArgument = Annotated[list[str] | None, typer.Argument(help="Words and filters.")]


def search(
    query: QueryArgument = None,
    like: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A picture to find others like.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=MAX_PAGE)] = 20,
    cursor: Annotated[str | None, typer.Option(help="The `next` of the page before.")] = None,
    count: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Also count this field's values.")
    ] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the pictures that match, best first."""
    from picmesh.settings import load_settings
    from picmesh_gateway.http.client import ask_running_server

    if like and like.stat().st_size > MAX_UPLOAD_BYTES:
        raise TooLarge(f"{like} is over the limit of {MAX_UPLOAD_BYTES // 10**6} MB.")
    example = like.read_bytes() if like else None
    request = {"q": _joined(query), "limit": limit, "cursor": cursor or "0", "facets": count or []}
    answer = ask_running_server(load_settings(library), request, example)
    if answer is None:
        from picmesh_gateway.views import SearchRequest

        with open_library(library) as opened:
            parsed = SearchRequest.model_validate(request)
            answer = _ask(opened, lambda searcher: searcher.search(parsed, example)).model_dump()
    say_json(answer) if as_json else _print_answer(answer)


def export(
    query: QueryArgument = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file to write.")
    ] = None,
    file_format: Annotated[
        Literal["jsonl", "csv"] | None,
        typer.Option("--format", help="Default: by the file's extension, or jsonl."),
    ] = None,
    sidecars: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Instead, write suggested keywords there as XMP files."
        ),
    ] = None,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the records of all good matches, or of the whole library."""
    from picmesh_gateway.export import write_json_lines, write_table
    from picmesh_gateway.suggestions import write_sidecars

    by_name = "csv" if output and output.suffix.lower() == ".csv" and not as_json else "jsonl"
    as_table = (file_format or by_name) == "csv"
    with open_library(library) as opened:
        ids = _ask(opened, lambda searcher: searcher.every_match(_joined(query)))
        if sidecars:
            count = write_sidecars(opened, ids, "concept", sidecars)
            say(f"Wrote {count:,} sidecars to {sidecars}.")
            return
        # Excel takes a table for UTF-8 only if it starts with a byte order mark.
        with _writing(output, "utf-8-sig" if as_table and output else "utf-8") as out:
            (write_table if as_table else write_json_lines)(opened, ids, out)


def show(
    file_or_id: Annotated[str, typer.Argument(help="A path, or at least 8 digits of an id.")],
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print one picture's record."""
    from picmesh_gateway.catalog import sources
    from picmesh_gateway.curation import identify
    from picmesh_gateway.describing import describe

    with open_library(library) as opened, opened.catalog.read() as connection:
        image = describe(identify(connection, file_or_id), sources.load(connection))
    if as_json:
        say_json(image.model_dump())
        return
    lines = [
        ("id", image.id),
        ("state", image.state + " (offline)" * image.offline),
        *(("found at", location) for location in image.locations),
        *((text.field, f"{text.value}  [{text.source}]") for text in image.texts),
        *((name, _facts(facts)) for name, facts in image.analysis.items()),
        *((name, f"failed: {cause}") for name, cause in image.failures.items()),
    ]
    width = max(len(label) for label, _ in lines)
    for label, value in lines:
        say(f"{label:<{width}}  {value}")


def duplicates(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """List the groups of exact and near copies, each with its largest picture first."""
    from picmesh_gateway.copies.listing import duplicate_groups

    with open_library(library) as opened:
        groups = duplicate_groups(opened)
        if as_json:
            say_json({"groups": [[copy.model_dump() for copy in group] for group in groups]})
            return
        for group in groups:
            for copy in group:
                for location in copy.locations:
                    measures = f"{copy.width}x{copy.height}"
                    say(f"{copy.id[:12]}  {measures:>11}  {copy.size:>11,} B  {location}")
            say()


def status(library: LibraryOption = None, as_json: JsonOption = False) -> None:
    """Print counts, each service's backlog, and the files that failed."""
    from picmesh_gateway.status import library_status

    with open_library(library) as opened:
        report = library_status(opened)
    if as_json:
        say_json(report.model_dump())
        return
    pace = f" ({report.rate}/s, {report.seconds_left:,.0f} s left)" if report.rate else ""
    say(f"{report.images:,} searchable, {report.pending:,} pending{pace}, {report.failed:,} failed")
    for name, service in report.services.items():
        state = f"{service.state}: {service.detail}" if service.detail else service.state
        say(f"service  {name}: {service.backlog:,} waiting, {service.failed:,} failed, {state}")
    for source, cause in report.sources.items():
        say(f"source   {source}" + (f": offline ({cause})" if cause else ""))
    for site in report.sites:
        say("site     " + ", ".join(f"{name}: {value}" for name, value in site.items()))
    for problem in report.failures:
        say(f"failed   {problem.location}: {problem.service or 'scan'}: {problem.cause}")


def _joined(words: list[str] | None) -> str:
    if unknown := [word for word in words or () if word.startswith("--")]:
        raise BadInput(f"There is no option {unknown[0]}.")
    return " ".join(words or ())


def _ask(library: "Library", question: Callable[["Searcher"], T]) -> T:
    """Put `question` to the library itself, mending the index first if it turns out damaged."""
    from picmesh_gateway.transport.choice import open_caller

    # The model loads in another process while this one opens the index.
    with closing(open_caller(library.settings, report=note)) as caller:
        from picmesh_gateway.cli.waiting import repair_index
        from picmesh_gateway.index.mapped import IndexUnreadable
        from picmesh_gateway.search.searcher import Searcher

        try:
            return question(Searcher(library, caller))
        except IndexUnreadable:
            repair_index(library)
            return question(Searcher(library, caller))


@contextmanager
def _writing(path: Path | None, encoding: str) -> Iterator[Any]:
    # "x": a slip of the hand must not overwrite a caption table, or a picture.
    target, mode = (path, "x") if path else (sys.stdout.fileno(), "w")
    with open(target, mode, encoding=encoding, newline="", closefd=path is not None) as out:
        yield out


def _print_answer(answer: dict[str, Any]) -> None:
    for notice in answer["notices"]:
        note(notice)
    weak_so_far = False
    for hit in answer["hits"]:
        if hit["weak"] and not weak_so_far:
            weak_so_far = True
            say("-- weak matches --")
        page = f" (page {hit['part'] + 1})" if hit["part"] else ""
        copies = f" (copies: {hit['copies']:,})" if hit["copies"] else ""
        say(f"{hit['score']:6.3f}  {hit['id'][:12]}  {hit['locations'][0]}{page}{copies}")
        for line in filter(None, [(hit["caption"] or "")[:200], "; ".join(hit["why"])]):
            say(" " * 8 + line)
    for field, counts in (answer["facets"] or {}).items():
        say(f"{field}: " + ", ".join(f"{value} ({count:,})" for value, count in counts.items()))


def _facts(facts: dict[str, Any]) -> str:
    def brief(value: Any) -> str:
        if not isinstance(value, list):
            return str(value)
        return " ".join(value) if all(isinstance(v, str) for v in value) else f"({len(value)})"

    return ", ".join(f"{name} {brief(value)}" for name, value in facts.items())
