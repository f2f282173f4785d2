"""`teach`."""

import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from picmesh.locations import locate
from picmesh_gateway.cli.options import ColumnOption, JsonOption, LibraryOption, open_library, pairs
from picmesh_gateway.cli.terminal import note, say, say_json

if TYPE_CHECKING:
    from picmesh_gateway.catalog.labels import Labels
    from picmesh_gateway.library import Library


def teach(
    service: Annotated[str, typer.Argument(help="Such as annotator or region-classifier.")],
    table: Annotated[
        Path | None,
        typer.Argument(help="With the columns file and labels. Default: the pictures' keywords."),
    ] = None,
    column: ColumnOption = None,
    again: Annotated[
        bool, typer.Option("--again", help="Use only the labels that the library already has.")
    ] = False,
    forget: Annotated[
        bool, typer.Option("--forget", help="Drop the service's labels and its model.")
    ] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit a service to your labels, and update the library."""
    from picmesh_gateway.cli.waiting import finish_backlog
    from picmesh_gateway.teaching import lessons
    from picmesh_gateway.transport.choice import open_caller

    with open_library(library) as opened:
        if forget:
            lessons.forget(opened, service)
            finish_backlog(opened)
            done = f"The {service} has forgotten its labels, and works as it was shipped."
            say_json({"service": service, "examples": 0, "model": None}) if as_json else say(done)
            return
        # A service can learn only from pictures that it has analysed, under its present settings.
        finish_backlog(opened)
        started = time.monotonic()
        new = {} if again else _read_labels(opened, table, pairs("--column", column))
        with closing(open_caller(opened.settings, report=note, warm=False)) as caller:
            taught = lessons.teach(opened, caller, service, new)
        fitted = time.monotonic()
        finish_backlog(opened)
    if as_json:
        times = {"fit_seconds": fitted - started, "seconds": time.monotonic() - started}
        say_json(taught.model_dump() | {name: round(value, 2) for name, value in times.items()})
        return
    say(f"Taught the {service} from {taught.examples:,} pictures, and updated the library.")
    if taught.after is None:
        say("There are too few examples to hold some out for a score.")
    else:
        before = "no answer" if taught.before is None else f"{taught.before:.3f}"
        scores = f"{before} untaught, {taught.after:.3f} taught"
        say(f"On {taught.held_out:,} held-out pictures, {taught.measure}: {scores}.")


def _read_labels(
    library: "Library", table: Path | None, mapping: dict[str, str]
) -> dict[str, "Labels"]:
    from picmesh_gateway.catalog.labels import FROM_KEYWORDS
    from picmesh_gateway.tables.reading import read_table
    from picmesh_gateway.teaching.sources import from_keywords, from_table

    if table is None:
        return {FROM_KEYWORDS: from_keywords(library)}
    given, matching = from_table(library, table, read_table(table, mapping))
    if left_out := matching.unmatched_rows:
        row, cause = left_out[0]
        note(f"{len(left_out):,} rows are left out. The first is {row.place}: {row.file}: {cause}")
    return {locate(table): given}
