"""The names of concepts, and finding them among a picture's words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from picmesh.v1.service_pb2 import Text
from picmesh.words import STOP_WORDS, fold, tokens

MAX_WORDS = 300  # of one picture
MAX_CELLS = 1_000_000  # words times concepts, in a model

# A picture by Fox Talbot, or from Bear Lake, shows no animal.
_NOT_DESCRIPTIVE = frozenset(["camera", "creator", "date", "gps", "people", "place", "rights"])
_IRREGULAR = {
    "buses": "bus",
    "calves": "calf",
    "children": "child",
    "geese": "goose",
    "knives": "knife",
    "leaves": "leaf",
    "men": "man",
    "mice": "mouse",
    "wolves": "wolf",
    "women": "woman",
}
_PLURAL = re.compile(r"(?:(?<=x)|(?<=[cs]h|ss))es$|(?<=..[^isu])s$")


def singular(word: str) -> str:
    """Only plurals are undone. A stemmer would also find "train" in "training"."""
    return _IRREGULAR.get(word) or _PLURAL.sub("", re.sub(r"(?<=..)ies$", "y", word))


def key(name: str) -> tuple[str, ...]:
    """The same for "Polar Bears" and "polar-bear"."""
    return tuple(map(singular, tokens(name)))


def descriptive_words(texts: Iterable[Text]) -> list[str]:
    """See `Annotation.words`."""
    described = (text.value for text in texts if text.field not in _NOT_DESCRIPTIVE)
    return [word for value in described for word in (*key(value), "")][:MAX_WORDS]


class Names:
    """A list of concepts, looked up by what people write."""

    def __init__(self, names: Sequence[str]) -> None:
        self.all = list(names)
        self._exact = {fold(name): n for n, name in enumerate(names)}
        self._by_key = defaultdict(list)
        for n, name in enumerate(names):
            self._by_key[key(name)].append(n)
        self._longest = max(map(len, self._by_key), default=0)

    def find(self, written: str) -> int | None:
        return self._exact.get(fold(written), next(iter(self._by_key.get(key(written), ())), None))

    def mentioned(self, words: Sequence[str]) -> list[int]:
        """The concepts whose whole name occurs in `words`, from `descriptive_words`."""
        runs = {
            tuple(words[start : start + length])
            for length in range(1, self._longest + 1)
            for start in range(len(words) - length + 1)
        }
        return [n for run in runs & self._by_key.keys() for n in self._by_key[run]]


class Numbering:
    """Numbers the words that a lesson has seen."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self._numbers = {word: n for n, word in enumerate(words)}

    @classmethod
    def of(cls, texts: Iterable[Iterable[str]], concepts: int, least: int = 1) -> "Numbering":
        """The commonest words of `least` pictures or more, as many as fit in MAX_CELLS."""
        holders = Counter(word for text in texts for word in sorted({*text} - STOP_WORDS - {""}))
        return cls([word for word, n in holders.most_common(MAX_CELLS // concepts) if n >= least])

    def __call__(self, text: Iterable[str]) -> list[int]:
        return sorted(self._numbers[word] for word in {*text} & self._numbers.keys())
