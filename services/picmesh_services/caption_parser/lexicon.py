"""What WordNet knows of an English word: its parts of speech, its senses and their supertypes.

The table is sorted text, which is searched where it lies: nothing is parsed until it is asked for.
A word's row holds, between tabs: the word; its visible senses as `number:percent`; how often it is
a noun, verb, adjective and adverb; whether it names a place; and the noun and the verb of which it
is an irregular form. A sense's row holds `#number`; its names, starred if fit to search by; the
numbers of its supertypes; and its clues.
"""

import gzip
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("data") / "lexicon.tsv.gz"

# WordNet's rules of detachment, from morphy(7WN): an ending, and what replaces it.
_PLURALS = (("s", ""), ("es", ""), ("ies", "y"), ("men", "man"))
_VERB_FORMS = (*_PLURALS[:3], ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
_REMEMBERED = 4096


class Sense(NamedTuple):
    names: tuple[str, ...]
    """Its own, then those of its supertypes, nearest first."""
    searchable: tuple[str, ...]
    """Those of `names` that are neither vague nor likelier to mean something else."""
    clues: frozenset[str]


class Entry(NamedTuple):
    """Every reading of one written word. A count of 0 means that it is never that."""

    singular: str
    senses: tuple[tuple[Sense, float], ...]
    """The visible ones, likeliest first, with their shares of all its uses as a noun."""
    noun: int
    verb: int
    adjective: int
    adverb: int
    is_place: bool
    infinitive: str

    @property
    def is_known(self) -> bool:
        return bool(self.noun or self.verb or self.adjective or self.adverb)


class _Row(NamedTuple):
    word: str
    senses: str = ""
    noun: str = ""
    verb: str = ""
    adjective: str = ""
    adverb: str = ""
    place: str = ""
    plural_of: str = ""
    form_of: str = ""


@lru_cache(_REMEMBERED)
def look_up(word: str) -> Entry:
    """`word` is in lower case. It may be inflected, and may be a compound: "fire engines"."""
    row = _row(word)
    # "Glasses" and "woods" have rows of their own. So has "shoes", whose singular is what is meant.
    nouns = [row, *_bases(word, row.plural_of, _PLURALS)]
    noun = max(nouns, key=lambda r: int(r.noun or 0) * (_own_bias(r) if r is row else 1))
    verb = max([row, *_bases(word, row.form_of, _VERB_FORMS)], key=lambda r: int(r.verb or 0))
    shares = (pair.split(":") for pair in noun.senses.split())
    return Entry(
        singular=noun.word,
        senses=tuple((_sense(number), int(percent) / 100) for number, percent in shares),
        noun=int(noun.noun or 0),
        verb=int(verb.verb or 0),
        adjective=int(row.adjective or 0),
        adverb=int(row.adverb or 0),
        is_place=bool(row.place),
        infinitive=verb.word,
    )


def _own_bias(row: _Row) -> float:
    """A plural that is a visible thing in its own right needs far fewer uses than its singular."""
    return 10 if row.senses and not row.plural_of else 0.01


def _bases(word: str, irregular: str, rules: tuple[tuple[str, str], ...]) -> Iterator[_Row]:
    if irregular:
        yield _row(irregular)
    elif not word.endswith("ss"):
        for ending, replacement in rules:
            if word.endswith(ending) and len(word) > len(ending) + 1:
                yield _row(word.removesuffix(ending) + replacement)


@lru_cache(_REMEMBERED)
def _sense(number: str) -> Sense:
    _, written, parents, clues = [*_columns(f"#{number}"), "", ""][:4]
    own = written.split(",")
    above = [_sense(parent) for parent in parents.split()]
    names = [*(name.rstrip("*") for name in own), *(n for s in above for n in s.names)]
    searchable = [*(n[:-1] for n in own if n[-1] == "*"), *(n for s in above for n in s.searchable)]
    return Sense(
        tuple(dict.fromkeys(names)), tuple(dict.fromkeys(searchable)), frozenset(clues.split())
    )


def _row(word: str) -> _Row:
    return _Row(*_columns(word))


def _columns(key: str) -> list[str]:
    """The row for `key`, or `key` alone."""
    table, start = _table(), key.encode() + b"\t"

    def line_at(position: int) -> bytes:
        return table[table.rfind(b"\n", 0, position) + 1 : table.find(b"\n", position)]

    line = line_at(bisect_left(range(len(table) - 1), start, key=line_at))
    return line.decode().split("\t") if line.startswith(start) else [key]


@cache
def _table() -> bytes:
    return gzip.decompress(TABLE.read_bytes())
