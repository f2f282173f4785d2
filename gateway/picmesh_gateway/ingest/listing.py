"""What a folder holds, as the walkers of disks and of buckets both report it."""

from dataclasses import dataclass, field
from typing import NamedTuple

EMPTY = "it is empty"

# Thumbnails, bins and snapshots that file servers, systems and editors keep among the pictures.
_CLUTTER = frozenset(
    {
        "@eadir",
        "@recycle",
        "@recently-snapshot",
        "#recycle",
        "#snapshot",
        "$recycle.bin",
        "__macosx",
        "lost+found",
        "system volume information",
    }
)
# Files that are still being downloaded or saved, and Lightroom's previews.
_CLUTTER_ENDINGS = (".part", ".partial", ".crdownload", ".tmp", "_exiftool_tmp", ".lrdata")


def is_clutter(name: str) -> bool:
    return name[:1] == "." or name.lower() in _CLUTTER or name.lower().endswith(_CLUTTER_ENDINGS)


def family_of(name: str) -> str:
    """How the names of a picture, of its sidecars and of its RAW twin all start."""
    return name.partition(".")[0].partition("(")[0].removesuffix("-edited")[:40]


class Entry(NamedTuple):
    size: int
    stamp: str
    """Changes whenever the content may have."""
    changed_at: float = 0


@dataclass
class Listing:
    folder: str
    """A location."""
    files: dict[str, Entry] = field(default_factory=dict)
    unseen: list[str] = field(default_factory=list)
    """Names that were not looked into. What the catalog knows at and below them stands."""
    error: str | None = None
    """Why the folder could not be read. Then all that the catalog knows of it stands."""
    starting: str = ""
    """The listing covers only names that start with this."""
    only: str | None = None
    """The one picture that was asked for; the other files are there as its sidecars."""
    mounts: list[str] = field(default_factory=list)
    """The names of subfolders on which another drive is mounted."""
