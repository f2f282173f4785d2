"""Paths as tables write them, and as they are compared."""

import posixpath
import re
import sys
import unicodedata
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from picmesh_gateway.tables.accessions import number_of
from picmesh_gateway.tables.names import stem_of

_URL = re.compile(r"(?:file|https?)://([^?#]*)", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")


class FoldedPath(NamedTuple):
    """A path, and its parts without case or Unicode form."""

    text: str
    folder: str
    name: str
    stem: str

    @classmethod
    def of(cls, text: str) -> "FoldedPath":
        folder, _, name = fold(normal(text)).rpartition("/")
        return cls(text, sys.intern(folder), name, stem_of(name))

    @property
    def has_extension(self) -> bool:
        return self.stem != self.name

    @property
    def parents(self) -> list[str]:
        """The names of its folders, the nearest first."""
        return [name for name in reversed(self.folder.split("/")) if name not in ("", "..")]


class Namesakes:
    """Files that one name could mean, to be told apart by their folders.

    A trie on the folders' names, from the nearest up. Its branches are grown when first needed, so
    that a hundred thousand folders that each hold `001.jpg` cost no more than any other files.
    """

    def __init__(self, paths: list[FoldedPath], depth: int = 0) -> None:
        self.paths = paths
        self.depth = depth

    @cached_property
    def by_folder(self) -> dict[Hashable, list[FoldedPath]]:
        return grouped(self.paths, lambda path: [path.folder])

    @cached_property
    def belong_together(self) -> bool:
        """Whether these can be the formats and views of one picture, which lie side by side.

        Names that differ only in case, padding or separators are other pictures.
        """
        if len(self.paths) == 1:
            return True
        stems = {path.stem for path in self.paths}
        return (
            len(self.by_folder) == 1
            and len({path.name for path in self.paths}) == len(self.paths)
            and len(set(map(number_of, stems))) == len(stems)
        )

    @cached_property
    def _branches(self) -> dict[Hashable, "Namesakes"]:
        groups = grouped(self.paths, lambda path: path.parents[self.depth : self.depth + 1])
        return {name: Namesakes(paths, self.depth + 1) for name, paths in groups.items()}

    def nearest(self, parents: list[str]) -> "Namesakes":
        """Those that share the longest tail of folders with `parents`."""
        node = self
        for name in parents:
            if name not in node._branches:
                break
            node = node._branches[name]
        return node


def grouped(
    paths: list[FoldedPath], keys: Callable[[FoldedPath], Iterable[Hashable]]
) -> dict[Hashable, list[FoldedPath]]:
    groups: dict[Hashable, list[FoldedPath]] = {}
    for path in paths:
        for key in keys(path):
            groups.setdefault(key, []).append(path)
    return groups


def written_path(name: str) -> str:
    # "Copy as path" in Windows adds the quotes.
    name = name.strip().strip('"').replace("\\", "/")
    url = _URL.match(name)
    return unquote(url[1], errors="surrogateescape") if url else name


def normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def fold(path: str) -> str:
    if path.isascii():
        return path.lower()
    # A name that is not UTF-8 most likely came from an old Windows disk.
    path = _UNDECODED.sub(
        lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), path
    )
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", path).casefold())
