"""The `picmesh` command.

`--help` must be quick and `search` nearly so, while the gateway takes a second to import. So in
this package, each command imports what it needs when it runs.
"""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from picmesh.errors import BadInput, PicmeshError
from picmesh_gateway.cli import crawling, indexing, querying, serving, teaching, upkeep
from picmesh_gateway.cli.terminal import note

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
command: Callable[..., None]
for command in (serving.demo, serving.serve, indexing.index, crawling.crawl):
    app.command()(command)
# A query may begin with a negated word, which looks like an option.
for command in (querying.search, querying.export):
    app.command(context_settings={"ignore_unknown_options": True})(command)
for command in (
    querying.show,
    querying.duplicates,
    querying.status,
    teaching.teach,
    upkeep.edit,
    upkeep.remove,
    upkeep.retry,
    upkeep.rebuild,
    upkeep.backup,
    upkeep.restore,
    serving.service,
    serving.gateway,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def _before_any_command(
    library: Annotated[Path | None, typer.Option(hidden=True)] = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Search pictures by the words around them and by what they show."""
    if library:
        os.environ["PICMESH_LIBRARY"] = str(library)
    if version:
        from importlib import metadata

        typer.echo(f"picmesh {metadata.version('picmesh')}")


def main() -> None:
    # Parallel work is spread over processes and tasks. Libraries' idle threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # A batch of records is a million objects, which the default would keep examining.
    gc.set_threshold(50_000)
    try:
        app(prog_name="picmesh")
    except (PicmeshError, OSError) as error:
        note(f"picmesh: {error}")
        sys.exit(2 if isinstance(error, BadInput) else 1)
