"""The classes that regions can have, how they nest, and which words mean them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from picmesh.errors import BadInput
from picmesh.v1.caption_pb2 import Thing
from picmesh.words import fold, tokens

UNKNOWN = "unknown"


class Entry(BaseModel, extra="forbid", frozen=True):
    """One class. See data/everyday.toml."""

    broader: str | None = Field(default=None, alias="is")
    also: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    looks: tuple[str, ...] | None = None
    backdrop: bool = False


@lru_cache(maxsize=4096)
def plain(word: str) -> str:
    """The one spelling of "Teddy_Bear" and "teddy-bear"."""
    return " ".join(tokens(word))


def _plural(word: str) -> str:
    if word.endswith(("s", "x", "ch", "sh")):
        return f"{word}es"
    return re.sub("(?<![aeou])y$", "ie", word) + "s"


class Vocabulary:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self.entries = entries
        self.names = list(entries)
        self.index = {name: number for number, name in enumerate(entries)}
        self.lineage = {name: self._climb(name) for name in entries}
        """A class, then each broader one."""
        self.backdrop = np.array([entry.backdrop for entry in entries.values()])
        self.within: dict[str, list[int]] = defaultdict(list)
        """The indices of a class and of all the narrower ones."""
        for number, name in enumerate(entries):
            for broader in self.lineage[name]:
                self.within[broader].append(number)
        self._meanings = {plain(word): name for name in entries for word in entries[name].also}
        self._meanings |= {plain(name): name for name in entries}
        self._meanings = {_plural(w): name for w, name in self._meanings.items()} | self._meanings
        self._hints = {plain(word): name for name in entries for word in entries[name].hints}

    @classmethod
    def read(cls, file: Path) -> "Vocabulary":
        try:
            written = tomllib.loads(file.read_text(encoding="utf-8-sig"))
            vocabulary = cls(TypeAdapter(dict[str, Entry]).validate_python(written))
            if not any(map(vocabulary.looks, vocabulary.names)):
                raise ValueError("it has no class that could be recognised")
        except ValueError as error:
            raise BadInput(f"The vocabulary {file} cannot be used: {error}") from error
        return vocabulary

    def _climb(self, name: str) -> list[str]:
        lineage = [name]
        while broader := self.entries[lineage[-1]].broader:
            if broader not in self.entries:
                raise ValueError(f"{lineage[-1]} is a kind of {broader}, which is not a class")
            if broader in lineage:
                raise ValueError(f"{broader} is a kind of itself")
            lineage.append(broader)
        return lineage

    def looks(self, name: str) -> tuple[str, ...]:
        looks = self.entries[name].looks
        return (name,) if looks is None else looks

    def find(self, word: str) -> str | None:
        """The class that a word or its regular plural means."""
        return self._meanings.get(plain(word))

    def classes_of(self, thing: Thing) -> list[str]:
        """Those that a caption's thing belongs to, the most particular first."""
        words = map(plain, [thing.head, *thing.supertypes])
        found = (self._meanings.get(word) or self._hints.get(word) for word in words)
        return list(dict.fromkeys(filter(None, found)))

    def nearest(self, name: str, among: Collection[str]) -> str | None:
        """The narrowest of `among` that covers the class `name`."""
        return next((broader for broader in self.lineage.get(name, ()) if broader in among), None)

    def taught(self, labels: Iterable[str]) -> tuple["Vocabulary", dict[str, str]]:
        """With a class for each of a user's labels, and which class that is.

        A label that is another word for a class teaches that class, unless other labels mean it
        too. Then the user tells them apart, and each becomes a narrower class.
        """
        meanings = {label: self.find(label) for label in labels}
        entries, classes = dict(self.entries), {}
        for label, known in meanings.items():
            rivals = {plain(other) for other, meant in meanings.items() if meant == known}
            if known and (len(rivals) == 1 or plain(label) == plain(known)):
                classes[label] = known
                continue
            classes[label] = fold(label)
            backdrop = bool(known and entries[known].backdrop)
            entries[fold(label)] = Entry.model_validate(
                {"is": known, "looks": (), "backdrop": backdrop}
            )
        return Vocabulary(entries), classes
