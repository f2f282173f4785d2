"""The cosines from which a match is good. benchmarks/encoder.py scores them."""

ALIKE = 0.7
"""Between two pictures."""


def good(query: str) -> float:
    """Between a picture and this query.

    A sentence scores higher than a word on the picture it describes, and on near misses.
    Words are counted, not tokens, of which one foreign word may take many.
    """
    return min(0.082 + 0.003 * len(query.split()), 0.1)
