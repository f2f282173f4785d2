"""The boxes that JPEG 2000 and JPEG XL files are made of."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

MAX_METADATA_BYTES = 8 * 2**20
_MAX_BOXES = 10_000


@dataclass(frozen=True)
class Box:
    name: bytes
    start: int
    end: int

    def read(self, file: BinaryIO, most: int = MAX_METADATA_BYTES) -> bytes:
        file.seek(self.start)
        return file.read(min(most, self.end - self.start))


def boxes(file: BinaryIO, start: int, end: int) -> Iterator[Box]:
    """The boxes between two offsets, as far as they make sense."""
    for _ in range(_MAX_BOXES):
        file.seek(start)
        header = file.read(16)
        length, body = int.from_bytes(header[:4]) or end - start, start + 8
        if length == 1:
            length, body = int.from_bytes(header[8:]), start + 16
        if not body <= min(start + length, end):
            return
        start = min(start + length, end)
        yield Box(header[4:8], body, start)
