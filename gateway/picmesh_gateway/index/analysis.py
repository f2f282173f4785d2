"""Text to tokens. Indexing, querying and explaining a hit all use this, so they cannot disagree."""

import threading
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

import regex
from Stemmer import Stemmer

# These scripts are written without spaces, or join particles to words. Each character is a token,
# and a word is found as a run of them.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_TOKEN = regex.compile(
    rf"[{_UNSPACED}]|[[\p{{L}}\p{{M}}]--[{_UNSPACED}\uFE0F]]{{1,40}}|\d{{1,40}}"
    r"|\p{Extended_Pictographic}",
    regex.VERSION1,
)
# Elsewhere, as in Devanagari or kana, a mark makes another letter and must stay.
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}])\p{Mn}+|\xad")
_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
_CAMEL_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})")
_SENTENCE_END = regex.compile(r"(?<=\p{L}{4})[.!?]\s|\n")
_CLAUSE_END = regex.compile(r"[,;:()\[\]\"]")

STOP_WORDS = frozenset(
    "a an and are as at be by for from his her in is it its of on or s that the their there this "  # noqa: SIM905
    "to while with".split()
)
MAX_NAME_WORDS = 4

_per_thread = threading.local()


def fold(text: str) -> str:
    """Without case, accents and width forms."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare.casefold().translate(_UNDECOMPOSED))


def tokens(text: str) -> list[str]:
    """Folded runs of letters or of digits: "F-18", "f18" and "F 18" are all ["f", "18"]."""
    return _TOKEN.findall(fold(text))


def stems(words: Sequence[str]) -> list[str]:
    """English stems. Words of other languages mostly pass through, and alike on both sides."""
    if not hasattr(_per_thread, "stemmer"):
        _per_thread.stemmer = Stemmer("english")
    stemmed: list[str] = _per_thread.stemmer.stemWords(words)
    return stemmed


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
    """A `name_token` for each catalogue number and each run of capitalised words."""
    yield from (name_token([word]) for word in text.split() if is_code(word))
    for sentence in _SENTENCE_END.split(text):
        opening = True
        for clause in _CLAUSE_END.split(sentence):
            for capitalised, group in groupby(clause.split(), key=lambda word: word[0].isupper()):
                run = [word.removesuffix("'s").removesuffix("’s") for word in group]
                if capitalised:
                    # A sentence's first word is capitalised whether or not it is part of a name.
                    runs = [run[1:], run if len(run) > 1 else []] if opening else [run]
                    yield from (name_token(r) for r in runs if 0 < len(r) <= MAX_NAME_WORDS)
                opening = False
