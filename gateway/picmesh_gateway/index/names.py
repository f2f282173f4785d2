"""Names and catalogue numbers in texts: what only words can tell of a picture."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import regex

from picmesh.words import tokens

MAX_NAME_WORDS = 4

_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_SENTENCE_END = regex.compile(r"(?<!\b\p{Lu}\p{L}{0,2})[.!?]\s|\n")  # but not "Mr. " or "J. "
_CLAUSE_END = regex.compile(r"[,;:()\[\]\"]")


def with_humps_split(name: str) -> str:
    """A file name as it is and, if that differs, with "GoldenGate" as "Golden Gate"."""
    split = _CAMEL_HUMP.sub(" ", name)
    return name if split == name else f"{name} {split}"


def is_code(word: str) -> bool:
    """Whether `word` could be a catalogue number, as "1987.12.4" and "F-18" could, but not "2"."""
    parts = tokens(word)
    return any(part.isdigit() for part in parts) and len("".join(parts)) >= 3


def name_token(words: Sequence[str]) -> str:
    """A whole name as one token."""
    return "_".join(tokens(" ".join(words)))


def names_in(text: str) -> Iterator[str]:
    """A `name_token` for each catalogue number and capitalised word, and each run of these."""
    yield from (name_token([word]) for word in text.split() if is_code(word))
    for sentence in _SENTENCE_END.split(text):
        opening = True
        for clause in _CLAUSE_END.split(sentence):
            for capitalised, group in groupby(clause.split(), key=lambda word: word[0].isupper()):
                run = [word.removesuffix("'s").removesuffix("’s") for word in group]
                if capitalised:
                    # A sentence's first word is capitalised whether or not it is part of a name.
                    runs = [run[1:], run] if opening else [run]
                    yield from (name_token(r) for r in runs if 1 < len(r) <= MAX_NAME_WORDS)
                    if not text.istitle() and not text.isupper():
                        yield from (name_token([word]) for word in runs[0])
                opening = False
