"""Tells names from ordinary words, in any case and many languages, from what the model has anyway.

The token table knows what a word's pieces mean. The vocabulary is in order of frequency, so it
knows whether the word is usual, and if it mostly has a capital. A linear classifier uses both.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from picmesh_services.embedder.vocabulary import Vocabulary

CLASSIFIER = Path(__file__).with_name("data") / "names.npy"

# Where no spaces are written, a change of script is the best sign of a word's end. Hiragana is left
# out: between the others it spells grammar.
_WORD = regex.compile(
    r"[\p{Han}]+|[\p{Katakana}ー]+|[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Katakana}\p{Hiragana}ー]]+",
    regex.VERSION1,
)
# Added to the log-odds of a word that was given a capital in mid-sentence.
_CAPITAL = 2.0
_LONGEST = 24
# More Chinese characters in a row than this are a phrase.
_PHRASE = regex.compile(r"\p{Han}{6}")


def words(text: str) -> list[str]:
    """The words of `text` that could be names, as typed."""
    return [
        word
        for word in _WORD.findall(text)
        if 1 < len(word) <= _LONGEST and not any(map(str.isdigit, word)) and not _PHRASE.match(word)
    ]


def features(word: str, vocabulary: Vocabulary) -> NDArray[np.float32]:
    """What the classifier sees of a word, whatever its case. The last value is always 1."""
    lower, capital = (vocabulary.pieces(f" {form}") for form in (word.lower(), word.capitalize()))
    rows = vocabulary.rows(lower)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    # By Zipf's law, the logarithm of a piece's rank stands for its improbability.
    rarity, capital_rarity = (np.log1p(ids).sum() / 10 for ids in (lower, capital))
    counts = [
        np.tanh(3 * (rarity - capital_rarity)),
        np.tanh(30 * (rarity - capital_rarity)),
        np.log(rarity),
        np.log(len(word)),
        len(lower) == 1,
        len(capital) == 1,
        1,
    ]
    return np.concatenate([rows.mean(axis=0), rows[-1], counts], dtype=np.float32)


class NameFinder:
    def __init__(self, vocabulary: Vocabulary) -> None:
        weights = np.load(CLASSIFIER)
        self._log_odds = lru_cache(maxsize=10_000)(
            lambda word: features(word, vocabulary) @ weights
        )

    def __call__(self, text: str) -> list[str]:
        """The words of `text` that look like names, as typed, each once."""
        # Capitals say nothing at the start, or where every word has one.
        telling = not text.istitle()
        found = (
            word
            for word in words(text)
            if self._log_odds(word)
            > (-_CAPITAL if telling and word.istitle() and not text.startswith(word) else 0)
        )
        return list(dict.fromkeys(found))
