"""Walking a folder on disk."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from picmesh.blobs import OWN_FOLDER_MARK
from picmesh.locations import address_of, child, parent
from picmesh.originals import cause_of
from picmesh_gateway.ingest.listing import EMPTY, Entry, Listing, family_of, is_clutter


def why_offline(location: str) -> str | None:
    """A drive that is unplugged leaves its folder missing, or empty."""
    path = Path(address_of(location))
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            with os.scandir(path) as entries:
                if all(is_clutter(entry.name) for entry in entries):
                    return EMPTY
    except OSError as error:
        return cause_of(error)
    return None


def walk(root: str, wanted: Callable[[str], bool]) -> Iterator[Listing]:
    """List `root`, and each folder below it that is `wanted`. A file is listed with its family."""
    top = Path(address_of(root))
    if not top.is_dir():
        listing = Listing(parent(root), starting=family_of(top.name), only=top.name)
        _fill(listing)
        yield listing
        return
    waiting = [(root, frozenset([top.resolve()]))]
    while waiting:
        folder, trees = waiting.pop()
        listing = Listing(folder)
        for name in sorted(_fill(listing), reverse=True):
            location = child(folder, name)
            path = Path(address_of(location))
            if not wanted(location) or (path.is_symlink() and why_offline(location)):
                listing.unseen.append(name)
            elif not path.is_symlink():
                waiting.append((location, trees))
                if os.path.ismount(path):
                    listing.mounts.append(name)
            elif _leads_out(target := path.resolve(), trees):
                waiting.append((location, trees | {target}))
        yield listing


def _leads_out(target: Path, trees: frozenset[Path]) -> bool:
    """A link into a tree that is being walked would repeat it, and a link above one would loop."""
    return not any(target.is_relative_to(tree) or tree.is_relative_to(target) for tree in trees)


def _fill(listing: Listing) -> list[str]:
    """Add the folder's files. Returns the names of its subfolders."""
    try:
        with os.scandir(address_of(listing.folder)) as scan:
            entries = [entry for entry in scan if entry.name.startswith(listing.starting)]
    except OSError as error:
        listing.error = f"cannot read the folder: {cause_of(error)}"
        return []
    if any(entry.name == OWN_FOLDER_MARK for entry in entries):
        return []
    folders = []
    for entry in entries:
        if is_clutter(entry.name) and entry.name != listing.only:
            listing.unseen.append(entry.name)
            continue
        try:
            facts = entry.stat()
        except OSError:  # a dangling link may lead to a drive that is unplugged
            listing.unseen.append(entry.name)
            continue
        if stat.S_ISDIR(facts.st_mode):
            folders.append(entry.name)
        elif stat.S_ISREG(facts.st_mode):
            listing.files[entry.name] = _entry(facts)
    return folders


def _entry(facts: os.stat_result) -> Entry:
    # Editors and copy tools can put the modification time back, but not the change time.
    stamp = f"{facts.st_size}:{facts.st_mtime_ns}:{facts.st_ctime_ns}"
    return Entry(facts.st_size, stamp, facts.st_ctime)
