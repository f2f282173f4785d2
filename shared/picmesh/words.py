"""Text to tokens. The index, queries and services all use this, so they cannot disagree."""

import threading
import unicodedata
from collections.abc import Sequence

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

STOP_WORDS = frozenset(
    "a an and are as at be by for from his her in is it its of on or s that the their there this "  # noqa: SIM905
    "to while with".split()
)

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
