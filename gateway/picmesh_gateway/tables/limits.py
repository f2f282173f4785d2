"""How large a caption table may be."""

from typing import NamedTuple

from picmesh.errors import TooLarge


class Limit(NamedTuple):
    most: int
    unit: str

    def check(self, count: int, subject: str) -> None:
        if count > self.most:
            raise TooLarge(f"{subject} is past the limit of {self.most:,} {self.unit}.")


BYTES = Limit(500_000_000, "bytes")
UNPACKED_BYTES = Limit(2_000_000_000, "bytes, once unpacked")
ROWS = Limit(5_000_000, "rows")
# As many as a spreadsheet has: one that was formatted to its right edge saves them all.
COLUMNS = Limit(16_384, "columns")
CELLS = Limit(100_000_000, "cells")
CELL_LENGTH = Limit(100_000, "characters")
