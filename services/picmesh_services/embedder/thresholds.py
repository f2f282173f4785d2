"""The cosines from which a match is good. benchmarks/encoder.py scores them."""

ALIKE = 0.7
"""Between two pictures."""


def good(pieces: int) -> float:
    """Between a picture and a query of this many tokens.

    A sentence scores higher than a word on the picture it describes, and on near misses.
    """
    return min(0.083 + 0.002 * pieces, 0.1)
