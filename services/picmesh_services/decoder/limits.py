"""What the decoder refuses, judging by a file's header alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from picmesh.errors import TooLarge

MAX_PIXELS = 1_000_000_000
MAX_SIDE = 250_000
MAX_PAGES = 2_000
MAX_PREVIEW_SIDE = 4_096
MAX_MEMORY = 1_000_000_000
"""Bytes, for a picture whose format cannot be reduced while it is read."""

_MEMORY_WITHOUT_TURN = 200_000_000


@contextmanager
def admitted(size: tuple[int, int], memory: float, turn: Path) -> Iterator[None]:
    """Refuse a picture that is past a limit, and let only one large one be in memory at a time.

    `memory` is about how many bytes decoding takes. `turn` is a lock file that all decoders share.
    """
    width, height = size
    pixels = f"{width:,} x {height:,} pixels"
    if width * height > MAX_PIXELS:
        raise TooLarge(f"{pixels} is over the limit of {MAX_PIXELS // 10**6:,} megapixels")
    if max(size) > MAX_SIDE:
        raise TooLarge(f"{pixels} is over the limit of {MAX_SIDE:,} pixels a side")
    if memory > MAX_MEMORY:
        raise TooLarge(
            f"decoding its {pixels} would take {memory / 10**6:,.0f} MB, over the limit of "
            f"{MAX_MEMORY // 10**6:,} MB; a baseline JPEG or a tiled TIFF of that size can be read"
        )
    if memory <= _MEMORY_WITHOUT_TURN:
        yield
        return
    # One lock object for the path, so that a reader which calls another does not wait for itself.
    with FileLock(turn, is_singleton=True):
        yield
