"""The files that one name in a table can mean: by path, then name, stem and catalogue number."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from picmesh_gateway.tables.accessions import Catalogue, number_of, without_view
from picmesh_gateway.tables.paths import FoldedPath, Namesakes, fold, grouped, normal, written_path

_T = TypeVar("_T")

_ABSOLUTE = re.compile(r"/|[a-z][a-z0-9]*:/", re.IGNORECASE)


class Claim(NamedTuple):
    files: list[str]
    # Whether the row names one file, and these are in another folder or have another name.
    guess: bool = False


class Finder:
    """Looks up one name at a time. An index is built only if some row gets as far as it."""

    def __init__(self, files: list[str], bases: Sequence[str], names: list[str]) -> None:
        self._files = files
        self._names = names
        self._bases = list(dict.fromkeys(map(normal, bases)))
        self._exact: dict[str, list[str]] = defaultdict(list)
        for file in files:
            self._exact[normal(file)].append(file)

    def find(self, name: str) -> Claim | str:
        """The files that `name` means, or the reason why there are none."""
        if not name.strip():
            return "the row names no file"
        name = written_path(name)
        places = self._places(name)
        if exact := _preferred([self._exact.get(place, []) for place in places]):
            return Claim(exact) if len(exact) == 1 else _ambiguous(exact, len(exact))
        row = FoldedPath.of(name)
        folders = [fold(place).rpartition("/")[0] for place in places]
        reason = "no picture has this name"
        for namesakes, parents in self._candidates(row):
            if paths := _preferred([namesakes.by_folder.get(folder, []) for folder in folders]):
                return self._claim(row, Namesakes(paths), in_place=True)
            nearest = namesakes.nearest(parents)
            if nearest.depth == len(parents) or self._may_have_moved(row, nearest.depth):
                return self._claim(row, nearest, in_place=False)
            reason = f"no picture in that folder has this name; elsewhere: {nearest.paths[0].text}"
        return reason

    def _places(self, name: str) -> list[str]:
        if _ABSOLUTE.match(name):
            return [posixpath.normpath(name)]
        return [posixpath.normpath(f"{base.rstrip('/')}/{name}") for base in self._bases]

    def _candidates(self, row: FoldedPath) -> Iterator[tuple[Namesakes, list[str]]]:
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

    def _may_have_moved(self, row: FoldedPath, depth: int) -> bool:
        """Whether the row's folder is one that is not here, such as `C:/Scans`.

        If it is here and lacks the file, a namesake in another folder is another picture.
        """
        return row.has_extension and self._all.nearest(row.parents).depth == depth

    def _claim(self, row: FoldedPath, found: Namesakes, *, in_place: bool) -> Claim | str:
        paths = found.paths
        if not found.belong_together:
            return _ambiguous([path.text for path in paths[:3]], len(paths))
        if row.has_extension:
            guess = not in_place or paths[0].name != row.name
            return Claim([path.text for path in paths], guess)
        views = self._views.get((paths[0].folder, row.stem), [])
        return Claim(list(dict.fromkeys(path.text for path in paths + views)))

    @cached_property
    def _all(self) -> Namesakes:
        return Namesakes([FoldedPath.of(file) for file in self._files])

    @cached_property
    def _by_name(self) -> dict[Hashable, Namesakes]:
        return self._index(lambda path: [path.name])

    @cached_property
    def _by_stem(self) -> dict[Hashable, Namesakes]:
        return self._index(lambda path: [path.stem])

    @cached_property
    def _views(self) -> dict[Hashable, list[FoldedPath]]:
        return grouped(self._all.paths, lambda path: [(path.folder, without_view(path.stem))])

    @cached_property
    def _by_number(self) -> dict[Hashable, Namesakes]:
        return self._index(lambda path: filter(None, [number_of(path.stem)]))

    @cached_property
    def _by_object(self) -> dict[Hashable, Namesakes]:
        rows = [FoldedPath.of(written_path(name)) for name in self._names]
        catalogue = Catalogue(
            number_of(name) for row in rows for name in {row.stem, f"{row.folder}/{row.stem}"}
        )
        return self._index(lambda path: catalogue.objects_in(number_of(path.stem)))

    def _index(self, keys: Callable[[FoldedPath], Iterable[Hashable]]) -> dict[Hashable, Namesakes]:
        return {key: Namesakes(paths) for key, paths in grouped(self._all.paths, keys).items()}


def _preferred(found: list[list[_T]]) -> list[_T]:
    """What lies under the first base or, if nothing does, under all the others."""
    return found[0] if found and found[0] else [item for items in found for item in items]


def _ambiguous(files: list[str], count: int) -> str:
    more = f" and {count - 3:,} more" if count > 3 else ""
    return f"ambiguous between {', '.join(files[:3])}{more}"
