"""The values of `structure:`. The plug-in imports this, so it stays light."""

from collections.abc import Mapping

HIGH, SOME, NONE = LEVELS = ("high", "some", "none")
STRICT, BROAD = "strict", "broad"

# A landscape with a far-off hut or boat is a toss-up, and is left to `broad`.
_LEAST_BELIEF = {HIGH: 0.5, SOME: 0.8}


def likeliest(shares: Mapping[str, float]) -> str:
    """From each level's probability. Doubt between `high` and `some` is no vote for `none`."""
    level = max(HIGH, SOME, key=shares.__getitem__)
    return level if 1 - shares[NONE] > _LEAST_BELIEF[level] else NONE


def integrated(first: str, second: str) -> set[str]:
    """Refinement and enhancement: whether both classifiers say `high`, and whether either does."""
    votes = [first, second].count(HIGH)
    return {name for name, needed in ((STRICT, 2), (BROAD, 1)) if votes >= needed}
