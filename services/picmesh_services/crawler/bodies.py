"""Reading a reply's body within a limit, however far it would inflate."""

import zlib
from collections.abc import AsyncIterable, AsyncIterator, Callable

from picmesh.errors import BadInput, TooLarge

_PIECE = 1 << 18


class Body:
    def __init__(self, stream: AsyncIterable[bytes], on_bytes: Callable[[int], None]) -> None:
        self._pieces = _counted(stream, on_bytes)
        self._content = bytearray()

    def inflate(self) -> None:
        """From here on, read what the content inflates to."""
        self._pieces = _inflated(bytes(self._content), self._pieces)
        self._content.clear()

    async def head(self, length: int) -> bytes:
        while len(self._content) < length and (piece := await anext(self._pieces, None)):
            self._content += piece
        return bytes(memoryview(self._content)[:length])

    async def whole(self, limit: int, named: str) -> bytes:
        content = await self.head(limit + 1)
        check_size(len(content), limit, named)
        return content


def check_size(size: int, limit: int, named: str) -> None:
    if size > limit:
        raise TooLarge(f"it is over the limit of {limit:,} bytes ({named})")


async def _counted(
    stream: AsyncIterable[bytes], on_bytes: Callable[[int], None]
) -> AsyncIterator[bytes]:
    async for piece in stream:
        on_bytes(len(piece))
        if piece:
            yield piece


async def _inflated(data: bytes, rest: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)  # with a gzip or a zlib header
    while not inflater.eof:
        try:
            piece = inflater.decompress(data, _PIECE)
        except zlib.error:
            raise BadInput("its compression is damaged") from None
        data = inflater.unconsumed_tail
        if piece:
            yield piece
        elif not (inflater.eof or (data := await anext(rest, b""))):
            raise ConnectionError("the compressed reply was cut short")
    await anext(rest, None)  # a connection is used again only if its reply was read to the end
