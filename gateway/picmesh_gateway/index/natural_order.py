"""Sorting values as people expect."""

import re
import struct
from functools import lru_cache

from picmesh.words import fold
from picmesh_gateway.ranges import number_span

_DIGITS = re.compile(r"\d{1,18}")


@lru_cache(maxsize=1 << 14)
def natural_key(value: str) -> str:
    """A text that puts numbers first, by size, and then texts, with "box 9" before "box 10"."""
    if span := number_span(value):
        # A float's bits ascend with it once the sign is flipped, and the rest if it is negative.
        bits = int.from_bytes(struct.pack(">d", span[0] + 0.0))
        return f"0{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"
    return "1" + _DIGITS.sub(_by_length, fold(value))


def _by_length(digits: re.Match[str]) -> str:
    number = str(int(digits[0]))
    return f"{chr(len(number))}{number}"
