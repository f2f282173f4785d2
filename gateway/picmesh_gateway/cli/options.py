"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from picmesh.errors import BadInput

if TYPE_CHECKING:
    from picmesh_gateway.library import Library

LibraryOption = Annotated[
    Path | None,
    typer.Option(
        "--library",
        metavar="DIR",
        help="The library's folder. Default: PICMESH_LIBRARY, or your data folder.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="FIELD=HEADING", help="Read a field from one of the table's columns."),
]
HostOption = Annotated[str, typer.Option(help="The address to listen on.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def open_library(folder: Path | None, *, create: bool = False) -> "Library":
    from picmesh.settings import load_settings
    from picmesh_gateway.library import Library

    return Library(load_settings(folder), create=create)


def library_exists(folder: Path | None) -> bool:
    from picmesh.settings import load_settings
    from picmesh_gateway.catalog.database import CATALOG_FILE

    settings = load_settings(folder)
    return bool(settings.catalog_url) or (settings.library / CATALOG_FILE).exists()


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    """The values of an option that is written NAME=VALUE, any number of times."""
    split = [item.partition("=") for item in given or ()]
    if not all(name and value for name, _, value in split):
        raise BadInput(f"{option} takes NAME=VALUE.")
    return {name: value for name, _, value in split}
