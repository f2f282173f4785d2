"""Recognises people's names, in captions and in queries. It never says whose face is whose."""

from functools import cache
from pathlib import Path

GIVEN_NAMES = Path(__file__).with_name("given_names.txt")  # made by scripts/build_lexicon.py

TITLES = frozenset(
    "mr mrs ms miss dr prof professor sir dame lady lord rev president senator governor mayor "  # noqa: SIM905
    "king queen prince princess pope aunt uncle grandma grandpa capt captain lt lieutenant sgt "
    "sergeant col colonel gen adm admiral cmdr commander maj".split()
)


@cache
def _given_names() -> frozenset[str]:
    return frozenset(GIVEN_NAMES.read_text(encoding="utf-8").split())


def opens_a_name(word: str) -> bool:
    """Whether `word`, in any case, is a given name or a title such as "Dr."."""
    word = word.lower().removesuffix(".")
    return word in TITLES or word in _given_names()
