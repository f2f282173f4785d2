"""Image file directories: the tables of tags that TIFF, EXIF and most camera RAW are made of.

Values are read on demand, so a tag that points nowhere costs only itself (Pillow's reader drops
the tags after it), and a thousand pages are counted without reading their strip tables.
"""

import math
import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

_MAX_ENTRIES = 1_000
_MAX_VALUE_BYTES = 16 * 2**20
# The struct code of one value of each field type. Rationals are pairs.
_CODES = {
    **{1: "B", 2: "B", 3: "H", 4: "I", 5: "II", 6: "b", 7: "B", 8: "h", 9: "i", 10: "ii"},
    **{11: "f", 12: "d", 13: "I", 16: "Q", 17: "q", 18: "Q", 129: "B"},
}


@dataclass(frozen=True)
class Tiff:
    """A file or block with TIFF's structure."""

    file: BinaryIO
    order: str
    """The byte order, as `struct` writes it."""
    big: bool

    def read(self, offset: int, length: int) -> bytes:
        """Exactly these bytes, or none."""
        if length > _MAX_VALUE_BYTES or not 0 <= offset <= self.file.seek(0, os.SEEK_END) - length:
            return b""
        self.file.seek(offset)
        return self.file.read(length)

    def integer(self, raw: bytes) -> int:
        return int.from_bytes(raw, "little" if self.order == "<" else "big")


class Directory:
    """One table of tags. It is empty if the file ends before it."""

    def __init__(self, tiff: Tiff, offset: int) -> None:
        self.tiff = tiff
        count_size, link_size = (8, 8) if tiff.big else (2, 4)
        entry = struct.Struct(tiff.order + ("HHQ8s" if tiff.big else "HHI4s"))
        count = min(tiff.integer(tiff.read(offset, count_size)), _MAX_ENTRIES) if offset else 0
        table = tiff.read(offset + count_size, count * entry.size)
        self._entries: dict[int, tuple[int, int, bytes]] = {
            tag: (kind, length, field) for tag, kind, length, field in entry.iter_unpack(table)
        }
        link = tiff.read(offset + count_size + len(table), link_size) if table else b""
        self.next_offset = tiff.integer(link)

    def __bool__(self) -> bool:
        return bool(self._entries)

    def __contains__(self, tag: int) -> bool:
        return tag in self._entries

    def raw(self, tag: int) -> bytes:
        kind, count, field = self._entries.get(tag, (0, 0, b""))
        length = count * struct.calcsize("=" + _CODES.get(kind, ""))
        if length <= len(field):
            return field[:length]
        return self.tiff.read(self.tiff.integer(field), length)

    def numbers(self, tag: int) -> list[float]:
        if not (raw := self.raw(tag)):
            return []
        values = struct.iter_unpack(self.tiff.order + _CODES[self._entries[tag][0]], raw)
        return [_quotient(*value) for value in values]

    def integer(self, tag: int, default: int = 0) -> int:
        values = self.numbers(tag)
        return int(values[0]) if values and math.isfinite(values[0]) else default

    def child(self, tag: int) -> "Directory":
        return Directory(self.tiff, self.integer(tag))


def directories(file: BinaryIO) -> Iterator[Directory]:
    """The chain of top-level directories. The magic number is ignored, since RAW makers vary it."""
    file.seek(0)
    header = file.read(16)
    if header[:2] not in (b"II", b"MM"):
        return
    tiff = Tiff(file, "<" if header[:2] == b"II" else ">", big=header[2:4] in (b"+\0", b"\0+"))
    offset = tiff.integer(header[8:16] if tiff.big else header[4:8])
    seen = set()
    while offset not in seen and (directory := Directory(tiff, offset)):
        yield directory
        seen.add(offset)
        offset = directory.next_offset


def _quotient(numerator: float, denominator: float = 1) -> float:
    if denominator == 0:
        # Some phones write 0/0 for zero seconds of arc.
        return math.nan if numerator else 0.0
    return numerator / denominator
