"""Chooses among a noun's senses, and so among its supertypes."""

from collections import defaultdict
from collections.abc import Set
from typing import NamedTuple

from picmesh_services.caption_parser.lexicon import Entry

CLUE_ODDS = 12
"""How much likelier a sense becomes with each of its clues that the text holds."""
SURE = 0.7
"""The probability from which a supertype is searchable. A wrong one costs more than none."""


class Supertypes(NamedTuple):
    likeliest: tuple[str, ...] = ()
    """Those of the likeliest sense."""
    searchable: tuple[str, ...] = ()
    """Those that hold in nearly all likely senses. A lone "crane" is neither bird nor machine."""


def supertypes(entry: Entry, context: Set[str]) -> Supertypes:
    """`context` holds the other words of the text, with their uninflected forms."""
    if not entry.senses:
        return Supertypes()
    odds = {
        sense: share * CLUE_ODDS ** len(sense.clues & context - {entry.singular})
        for sense, share in entry.senses
    }
    unseen = max(0.0, 1 - sum(share for _, share in entry.senses))
    total = sum(odds.values()) + unseen
    probability: dict[str, float] = defaultdict(float)
    for sense, weight in odds.items():
        for name in sense.searchable:
            probability[name] += weight / total
    best = max(odds, key=odds.__getitem__)
    return Supertypes(
        tuple(name for name in best.names if name != entry.singular),
        tuple(name for name in probability if probability[name] >= SURE),
    )
