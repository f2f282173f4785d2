"""What to look for in the pictures' texts, given a query's words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from picmesh.words import STOP_WORDS, fold, stems, tokens
from picmesh_gateway.index.names import MAX_NAME_WORDS, is_code, name_token

MAX_RARE_WORDS = 6
INDEFINITE = ("a", "an")


@dataclass(frozen=True)
class Terms:
    runs: list[list[str]]
    """The tokens of each word that carries meaning. "F-18" and "東京" are runs of two."""
    rare: list[list[str]]
    """The runs that are names or numbers however a text spells them."""
    if_named: set[str]
    """Name tokens for what is a name only where a text writes it as one: "rose baker"."""
    if_only_named: set[str]
    """Tokens of words that are names only if no text uses them as ordinary words: "baker"."""

    @property
    def stems(self) -> list[str]:
        return list(dict.fromkeys(stems([token for run in self.runs for token in run])))


def find_terms(text: str, known_names: Iterable[str] = ()) -> Terms:
    """`known_names` are the words of `text` that a service takes for names."""
    words = [word for word in text.split() if tokens(word)]
    bare = [word.removesuffix("'s").removesuffix("’s") for word in words]
    runs = [tokens(word) or tokens(whole) for word, whole in zip(bare, words, strict=True)]
    telling = [run for run in runs if not STOP_WORDS.issuperset(run)]
    codes = [word for word in words if is_code(word)]
    # "A German shepherd" is a kind of dog, and names nobody.
    kinds = {fold(word) for before, word in pairwise(bare) if before.lower() in INDEFINITE}
    # A capital in mid-sentence is meant, unless most of the words have one.
    capitalised = [word for word in bare[1:] if word[:1].isupper()]
    meant = capitalised if 2 * len(capitalised) <= len(bare) else []
    named = [word for word in (*known_names, *meant) if fold(word) not in kinds]
    # A lone word may be a name too, so "Browning" as written goes before "brown".
    lone = bare if len(bare) == 1 else []
    rare = dict.fromkeys(tuple(tokens(word)) for word in (*codes, *named, *lone))
    return Terms(
        telling or runs,
        [list(run) for run in rare if not STOP_WORDS.issuperset(run)][:MAX_RARE_WORDS],
        {name_token([code]) for code in codes} | _stretches(bare),
        {run[0] for run in telling if len(run) == 1 and run not in map(list, rare)} - kinds,
    )


def _stretches(words: Sequence[str]) -> set[str]:
    return {
        name_token(words[start : start + length])
        for length in range(2, MAX_NAME_WORDS + 1)
        for start in range(len(words) - length + 1)
        if not any(word.lower() in INDEFINITE for word in words[max(start - 1, 0) : start + 1])
    }
