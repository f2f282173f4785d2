"""One of the index's files, mapped into memory."""

import mmap
import os
import zlib
from collections.abc import Iterable
from typing import BinaryIO

from picmesh.errors import Unavailable

_ALWAYS_VERIFIED = 32 << 20  # bytes; a larger file would hold up the first search


class IndexUnreadable(Unavailable):
    pass


class Mapped:
    """A file's content, which outlasts the file. A small one has been verified."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        self.name = name
        # Vectors are read one here and one there. Reading ahead would fetch thousands with each.
        self._habit = "MADV_RANDOM" if name.endswith(".vectors") else "MADV_NORMAL"
        if not os.fstat(file.fileno()).st_size:
            raise IndexUnreadable(f"The search index's file {name} is empty.")
        self.content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        if len(self.content) < _ALWAYS_VERIFIED:
            self.verify()
        self._advise(self._habit)

    def verify(self) -> None:
        self._advise("MADV_SEQUENTIAL")
        sound = f"-{zlib.crc32(self.content):08x}." in self.name
        self.release()
        if not sound:
            raise IndexUnreadable(f"The search index's file {self.name} is damaged.")

    def release(self) -> None:
        """After it has been read in full: its pages leave this process, for the system's cache."""
        self._advise("MADV_DONTNEED", self._habit)

    def fetch(self, starts: Iterable[int], size: int) -> None:
        """Ask the disk for these ranges all at once. Touched one by one, each would be awaited."""
        for start in starts if hasattr(self.content, "madvise") else ():
            before = start % mmap.PAGESIZE
            self.content.madvise(mmap.MADV_WILLNEED, start - before, before + size)

    def _advise(self, *hints: str) -> None:
        for hint in hints if hasattr(self.content, "madvise") else ():  # not on Windows
            self.content.madvise(getattr(mmap, hint))
