"""Which pictures a table's rows are about. A wrong match is worse than none."""

import posixpath
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar
from urllib.parse import unquote

from picmesh_gateway.tables.accessions import Catalogue, number_of, without_view
from picmesh_gateway.tables.names import stem_of
from picmesh_gateway.tables.reading import Row

_T = TypeVar("_T")

_ABSOLUTE = re.compile(r"/|[a-z][a-z0-9]*:/", re.IGNORECASE)
_URL = re.compile(r"(?:file|https?)://([^?#]*)", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Matching:
    matched: dict[str, list[Row]]  # each file's rows, in the table's order
    unmatched_rows: list[tuple[Row, str]]  # with the reason
    unmatched_files: list[str]


def match_rows(rows: Sequence[Row], files: Iterable[str], bases: Sequence[str]) -> Matching:
    """Match by path, then by name, stem and catalogue number, in time linear in the input.

    `files` are absolute POSIX-style paths or `s3://` URIs. `bases` are the folders that a row may
    be relative to: the table's own, which is preferred, and then the indexed ones.
    """
    files = list(dict.fromkeys(files))
    names = list(dict.fromkeys(row.file for row in rows))
    finder = _Finder(files, bases, names)
    outcomes = _without_rivals({name: finder.find(name) for name in names})
    matched: dict[str, list[Row]] = {}
    unmatched: list[tuple[Row, str]] = []
    for row in rows:
        outcome = outcomes[row.file]
        if isinstance(outcome, str):
            unmatched.append((row, outcome))
        else:
            for file in outcome.files:
                matched.setdefault(file, []).append(row)
    return Matching(matched, unmatched, [file for file in files if file not in matched])


class _Path(NamedTuple):
    """A path, and its parts without case or Unicode form."""

    text: str
    folder: str
    name: str
    stem: str

    @classmethod
    def of(cls, text: str) -> "_Path":
        folder, _, name = _fold(_normal(text)).rpartition("/")
        return cls(text, sys.intern(folder), name, stem_of(name))

    @property
    def has_extension(self) -> bool:
        return self.stem != self.name

    @property
    def parents(self) -> list[str]:
        """The names of its folders, the nearest first."""
        return [name for name in reversed(self.folder.split("/")) if name not in ("", "..")]


class _Claim(NamedTuple):
    files: list[str]
    # Whether the row names one file, and these are in another folder or have another name.
    guess: bool = False


class _Namesakes:
    """Files that one name could mean, to be told apart by their folders.

    A trie on the folders' names, from the nearest up. Its branches are grown when first needed, so
    that a hundred thousand folders that each hold `001.jpg` cost no more than any other files.
    """

    def __init__(self, paths: list[_Path], depth: int = 0) -> None:
        self.paths = paths
        self.depth = depth

    @cached_property
    def by_folder(self) -> dict[Hashable, list[_Path]]:
        return _grouped(self.paths, lambda path: [path.folder])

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
    def _branches(self) -> dict[Hashable, "_Namesakes"]:
        groups = _grouped(self.paths, lambda path: path.parents[self.depth : self.depth + 1])
        return {name: _Namesakes(paths, self.depth + 1) for name, paths in groups.items()}

    def nearest(self, parents: list[str]) -> "_Namesakes":
        """Those that share the longest tail of folders with `parents`."""
        node = self
        for name in parents:
            if name not in node._branches:
                break
            node = node._branches[name]
        return node


class _Finder:
    """Looks up one name at a time. An index is built only if some row gets as far as it."""

    def __init__(self, files: list[str], bases: Sequence[str], names: list[str]) -> None:
        self._files = files
        self._names = names
        self._bases = list(dict.fromkeys(map(_normal, bases)))
        self._exact: dict[str, list[str]] = defaultdict(list)
        for file in files:
            self._exact[_normal(file)].append(file)

    def find(self, name: str) -> _Claim | str:
        """The files that `name` means, or the reason why there are none."""
        if not name.strip():
            return "the row names no file"
        name = _written_path(name)
        places = self._places(name)
        if exact := _preferred([self._exact.get(place, []) for place in places]):
            return _Claim(exact) if len(exact) == 1 else _ambiguous(exact, len(exact))
        row = _Path.of(name)
        folders = [_fold(place).rpartition("/")[0] for place in places]
        reason = "no picture has this name"
        for namesakes, parents in self._candidates(row):
            if paths := _preferred([namesakes.by_folder.get(folder, []) for folder in folders]):
                return self._claim(row, _Namesakes(paths), in_place=True)
            nearest = namesakes.nearest(parents)
            if nearest.depth == len(parents) or self._may_have_moved(row, nearest.depth):
                return self._claim(row, nearest, in_place=False)
            reason = f"no picture in that folder has this name; elsewhere: {nearest.paths[0].text}"
        return reason

    def _places(self, name: str) -> list[str]:
        if _ABSOLUTE.match(name):
            return [posixpath.normpath(name)]
        return [posixpath.normpath(f"{base.rstrip('/')}/{name}") for base in self._bases]

    def _candidates(self, row: _Path) -> Iterator[tuple[_Namesakes, list[str]]]:
        """Files that the row could mean, in order of trust, and the folders to choose them by."""
        if found := self._by_name.get(row.name):
            yield found, row.parents
        if found := self._by_stem.get(row.stem):
            yield found, row.parents
        # A row with an extension means one file, and not its other views.
        index = self._by_number if row.has_extension else self._by_object
        if row.folder and (found := index.get(number_of(f"{row.folder}/{row.stem}"))):
            yield found, []  # the slashes are part of the number, as in PH/12/4
        if found := index.get(number_of(row.stem)):
            yield found, row.parents

    def _may_have_moved(self, row: _Path, depth: int) -> bool:
        """Whether the row's folder is one that is not here, such as `C:/Scans`.

        If it is here and lacks the file, a namesake in another folder is another picture.
        """
        return row.has_extension and self._all.nearest(row.parents).depth == depth

    def _claim(self, row: _Path, found: _Namesakes, *, in_place: bool) -> _Claim | str:
        paths = found.paths
        if not found.belong_together:
            return _ambiguous([path.text for path in paths[:3]], len(paths))
        if row.has_extension:
            guess = not in_place or paths[0].name != row.name
            return _Claim([path.text for path in paths], guess)
        views = self._views.get((paths[0].folder, row.stem), [])
        return _Claim(list(dict.fromkeys(path.text for path in paths + views)))

    @cached_property
    def _all(self) -> _Namesakes:
        return _Namesakes([_Path.of(file) for file in self._files])

    @cached_property
    def _by_name(self) -> dict[Hashable, _Namesakes]:
        return self._index(lambda path: [path.name])

    @cached_property
    def _by_stem(self) -> dict[Hashable, _Namesakes]:
        return self._index(lambda path: [path.stem])

    @cached_property
    def _views(self) -> dict[Hashable, list[_Path]]:
        return _grouped(self._all.paths, lambda path: [(path.folder, without_view(path.stem))])

    @cached_property
    def _by_number(self) -> dict[Hashable, _Namesakes]:
        return self._index(lambda path: filter(None, [number_of(path.stem)]))

    @cached_property
    def _by_object(self) -> dict[Hashable, _Namesakes]:
        rows = [_Path.of(_written_path(name)) for name in self._names]
        catalogue = Catalogue(
            number_of(name) for row in rows for name in {row.stem, f"{row.folder}/{row.stem}"}
        )
        return self._index(lambda path: catalogue.objects_in(number_of(path.stem)))

    def _index(self, keys: Callable[[_Path], Iterable[Hashable]]) -> dict[Hashable, _Namesakes]:
        return {key: _Namesakes(paths) for key, paths in _grouped(self._all.paths, keys).items()}


def _without_rivals(outcomes: dict[str, _Claim | str]) -> dict[str, _Claim | str]:
    """Withdraw a guess at a file that another name claims: `box1/7.jpg` beside `box2/7.jpg`."""
    claims = {name: claim for name, claim in outcomes.items() if isinstance(claim, _Claim)}
    guessed = {file for claim in claims.values() if claim.guess for file in claim.files}
    # For each such file, the names that claim it. Spellings of one name count once.
    claimants: dict[str, dict[str, str]] = defaultdict(dict)
    for name, claim in claims.items():
        for file in guessed.intersection(claim.files) if stem_of(name) != name else ():
            claimants[file][_fold(_normal(name))] = name
    for name, claim in claims.items():
        for file in claim.files if claim.guess else ():
            own = _fold(_normal(name))
            if rival := next((row for key, row in claimants[file].items() if key != own), None):
                outcomes[name] = f"the nearest picture, {file}, also fits the row for {rival}"
    return outcomes


def _preferred(found: list[list[_T]]) -> list[_T]:
    """What lies under the first base or, if nothing does, under all the others."""
    return found[0] if found and found[0] else [item for items in found for item in items]


def _grouped(
    paths: list[_Path], keys: Callable[[_Path], Iterable[Hashable]]
) -> dict[Hashable, list[_Path]]:
    groups: dict[Hashable, list[_Path]] = {}
    for path in paths:
        for key in keys(path):
            groups.setdefault(key, []).append(path)
    return groups


def _ambiguous(files: list[str], count: int) -> str:
    more = f" and {count - 3:,} more" if count > 3 else ""
    return f"ambiguous between {', '.join(files[:3])}{more}"


def _written_path(name: str) -> str:
    # "Copy as path" in Windows adds the quotes.
    name = name.strip().strip('"').replace("\\", "/")
    url = _URL.match(name)
    return unquote(url[1], errors="surrogateescape") if url else name


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _fold(path: str) -> str:
    if path.isascii():
        return path.lower()
    # A name that is not UTF-8 most likely came from an old Windows disk.
    path = _UNDECODED.sub(
        lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), path
    )
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", path).casefold())
