"""`index`."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from picmesh.errors import BadInput
from picmesh.locations import display, locate, within
from picmesh_gateway.cli.options import (
    ColumnOption,
    JsonOption,
    LibraryOption,
    library_exists,
    open_library,
    pairs,
)
from picmesh_gateway.cli.terminal import SHOWN, note, say, say_json

if TYPE_CHECKING:
    from picmesh_gateway.tables.matching import Matching
    from picmesh_gateway.views import Status


def index(
    paths: Annotated[list[str], typer.Argument(help="Folders, files or s3:// prefixes.")],
    captions: Annotated[
        list[Path] | None,
        typer.Option(metavar="TABLE", help="A CSV, TSV, JSON Lines or xlsx table."),
    ] = None,
    column: ColumnOption = None,
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How the table writes 01/02/2024.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only list the rows and files that do not match.")
    ] = False,
    library: LibraryOption = None,
    as_json: JsonOption = False,
) -> None:
    """Index pictures, and return when all are searchable."""
    from picmesh_gateway.cli.progress import Meter
    from picmesh_gateway.cli.waiting import Backlog
    from picmesh_gateway.ingest.captions import import_table, rehearse
    from picmesh_gateway.ingest.scanning import Scan, register, require_readable
    from picmesh_gateway.jobs import running
    from picmesh_gateway.status import library_status
    from picmesh_gateway.tables.reading import read_table

    started = time.monotonic()
    if not captions and (dry_run or column or date_order):
        raise BadInput("--dry-run, --column and --date-order go with --captions.")
    roots = list(dict.fromkeys(map(locate, paths)))
    mapping = pairs("--column", column)
    tables = {table: read_table(table, mapping, date_order=date_order) for table in captions or ()}
    if dry_run or not library_exists(library):
        for root in roots:
            require_readable(root)
    if dry_run:
        reports = [_table_report(t, rehearse(t, rows, roots)) for t, rows in tables.items()]
        say_json({"tables": reports}) if as_json else _print_tables(reports, None)
        return

    with open_library(library, create=True) as opened:
        for root in roots:
            register(opened, root)
        with running(opened, ["combiner", "indexer"]) as jobs, Meter() as meter:
            scan = Scan(opened, on_progress=lambda found: meter.show("Found", found))
            for root in roots:
                scan.run(root)
            matched = {t: import_table(opened, t, rows, roots) for t, rows in tables.items()}
            jobs.wait(Backlog(opened, meter))
        status = library_status(opened)

    reports = [_table_report(table, matching) for table, matching in matched.items()]
    seconds = round(time.monotonic() - started, 2)
    if as_json:
        say_json(status.model_dump() | {"found": scan.found, "seconds": seconds, "tables": reports})
    else:
        say(f"Found {scan.found:,} files in {seconds:.1f} s. {status.images:,} are searchable.")
        _print_tables(reports, SHOWN)
        _print_troubles(status, [display(root) for root in roots])
    if unused := [table for table, matching in matched.items() if not matching.matched]:
        raise BadInput(
            f"No row of {unused[0]} names any of these pictures, so it was not imported."
        )


def _table_report(table: Path, matching: "Matching") -> dict[str, Any]:
    return {
        "table": display(locate(table)),
        "matched_files": len(matching.matched),
        "unmatched_rows": [
            {"line": row.line, "place": row.place, "file": row.file, "cause": cause}
            for row, cause in matching.unmatched_rows
        ],
        "unmatched_files": matching.unmatched_files,
    }


def _print_tables(reports: Sequence[dict[str, Any]], most: int | None) -> None:
    for report in reports:
        rows, files = report["unmatched_rows"], report["unmatched_files"]
        say(
            f"{report['table']}: {report['matched_files']:,} files matched; "
            f"{len(rows):,} rows have no file, and {len(files):,} files have no row."
        )
        for row in rows[:most]:
            say(f"  {row['place']}: {row['file']}: {row['cause']}")
        if most is None:
            for file in files:
                say(f"  no row: {file}")
        elif len(rows) > most:
            say("  Add --dry-run to list them all.")


def _print_troubles(status: "Status", roots: Sequence[str]) -> None:
    if problems := [p for p in status.failures if any(within(p.location, r) for r in roots)]:
        say(f"Skipped, or indexed only in part: {len({p.location for p in problems}):,}")
        for problem in problems[:SHOWN]:
            say(f"  {problem.location}: {problem.cause}")
        if len(problems) > SHOWN:
            say("  `picmesh status` lists the rest.")
    for source, cause in status.sources.items():
        if cause and any(within(source, root) for root in roots):
            note(f"{source} is offline ({cause}). What was indexed there is kept.")
    for name, service in status.services.items():
        if service.state == "unavailable" and not service.optional:
            note(f"The {name} is unavailable, and will catch up once it can run: {service.detail}")
