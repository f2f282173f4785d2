"""`edit`, `remove`, `retry`, `rebuild`, `backup` and `restore`."""

from pathlib import Path
from typing import Annotated

import typer

from picmesh.errors import BadInput
from picmesh_gateway.cli.options import LibraryOption, open_library
from picmesh_gateway.cli.terminal import say


def edit(
    file_or_id: str,
    caption: str | None = None,
    title: str | None = None,
    keywords: Annotated[str | None, typer.Option(help="Separated by semicolons.")] = None,
    date: str | None = None,
    creator: str | None = None,
    reset: Annotated[bool, typer.Option("--reset", help="Withdraw the earlier edits.")] = False,
    library: LibraryOption = None,
) -> None:
    """Correct a picture's words in the library. The file is not changed."""
    from picmesh_gateway import curation
    from picmesh_gateway.cli.waiting import publish_changes

    given = {"caption": caption, "title": title, "date": date, "creator": creator}
    changes: dict[str, list[str] | None] = {f: [v] for f, v in given.items() if v is not None}
    if keywords is not None:
        changes["keywords"] = keywords.split(";")
    if not (changes or reset):
        raise BadInput("Give a field to change, such as --caption, or --reset.")
    with open_library(library) as opened:
        with opened.catalog.read() as connection:
            record = curation.identify(connection, file_or_id)
        curation.edit(opened, record.id, dict.fromkeys(record.edits if reset else ()) | changes)
        publish_changes(opened)


def remove(
    targets: Annotated[list[str], typer.Argument(help="Folders, files, URLs, ids or tables.")],
    library: LibraryOption = None,
) -> None:
    """Take things out of the library. Originals are not touched."""
    from picmesh_gateway import curation
    from picmesh_gateway.cli.waiting import publish_changes
    from picmesh_gateway.combiner.sweeping import sweep

    with open_library(library) as opened:
        for target in targets:
            say(curation.remove(opened, target))
        publish_changes(opened)
        while sweep(opened):
            pass


def retry(library: LibraryOption = None) -> None:
    """Try again whatever has failed."""
    from picmesh_gateway import curation
    from picmesh_gateway.cli.waiting import finish_backlog
    from picmesh_gateway.status import library_status

    with open_library(library) as opened:
        count = curation.retry(opened)
        finish_backlog(opened)
        say(f"Retried {count:,} tasks. {library_status(opened).failed:,} files have failures now.")


def rebuild(library: LibraryOption = None) -> None:
    """Make the search index again from the catalog. Nothing is analysed again."""
    from picmesh_gateway.catalog import notes
    from picmesh_gateway.cli.waiting import repair_index
    from picmesh_gateway.index.edition import read_edition

    with open_library(library) as opened:
        with opened.catalog.write() as connection:
            edition = read_edition(connection)
            notes.put(connection, "rebuild", edition and edition.generation)
        repair_index(opened)
    say("Rebuilt the index.")


def backup(
    folder: Annotated[Path, typer.Argument(help="A new folder.")], library: LibraryOption = None
) -> None:
    """Copy the catalog, previews and uploads. The library may be in use."""
    from picmesh_gateway.backup import back_up
    from picmesh_gateway.cli.progress import Meter

    with open_library(library) as opened, Meter("files") as meter:
        back_up(opened, folder.absolute(), lambda done, total: meter.show("Copied", done, total))
    say(f"Backed up to {folder}.")


def restore(
    folder: Annotated[Path, typer.Argument(help="A backup.")], library: LibraryOption = None
) -> None:
    """Fill a new library from a backup."""
    from picmesh_gateway import backup
    from picmesh_gateway.cli.progress import Meter
    from picmesh_gateway.cli.waiting import repair_index

    with open_library(library, create=True) as opened:
        with Meter("files") as meter:
            backup.restore(
                folder.absolute(), opened, lambda done, total: meter.show("Copied", done, total)
            )
        repair_index(opened)
    say(f"Restored {folder} into {opened.settings.library}.")
