"""The words in an IPTC-IIM block."""

import re
from collections.abc import Iterator

from picmesh.metadata.values import FILE_DATE, Entry
from picmesh_services.decoder.embedded.strings import undeclared

# Datasets of record 2, best first.
_FIELDS = {
    "caption": (120,),
    "title": (5, 105),
    "creator": (80,),
    "rights": (116, 110),
    "place": (92, 90, 95, 101, 27),
    "keywords": (25,),
}
_DATES_AND_TIMES = {"date": (55, 60), FILE_DATE: (62, 63)}
_CHARACTER_SET, _UTF8 = (1, 90), b"\x1b%G"
_TIME = re.compile(r"(\d\d):?(\d\d):?(\d\d)")
_PHOTOSHOP_RESOURCE = b"8BIM\x04\x04"


def entries(block: bytes) -> Iterator[Entry]:
    datasets: dict[tuple[int, int], list[bytes]] = {}
    for key, raw in _datasets(block):
        datasets.setdefault(key, []).append(raw)
    utf8 = _UTF8 in datasets.get(_CHARACTER_SET, ())

    def values(number: int) -> Iterator[str]:
        for raw in datasets.get((2, number), ()):
            yield raw.decode(errors="replace") if utf8 else undeclared(raw)

    for field, (date, time) in _DATES_AND_TIMES.items():
        day, clock = next(values(date), ""), _TIME.match(next(values(time), ""))
        timed = clock and len(day) == 8 and day.isdigit()
        yield field, f"{day}T{':'.join(clock.groups())}" if clock and timed else day
    for field, numbers in _FIELDS.items():
        for number in numbers:
            yield from ((field, value) for value in values(number))


def within_photoshop(resources: bytes) -> bytes:
    """The IPTC block among Photoshop's image resources, if there is one."""
    _, _, rest = resources.partition(_PHOTOSHOP_RESOURCE)
    if not rest:
        return b""
    start = (rest[0] + 2) // 2 * 2 + 4  # after a name that is padded to even length, and a size
    return rest[start : start + int.from_bytes(rest[start - 4 : start])]


def _datasets(block: bytes) -> Iterator[tuple[tuple[int, int], bytes]]:
    at = 0
    # Looking for each marker, not expecting it, steps over padding and wrong lengths.
    while 0 <= (at := block.find(b"\x1c", at)) <= len(block) - 5:
        key, length = (block[at + 1], block[at + 2]), int.from_bytes(block[at + 3 : at + 5])
        at += 5
        if length & 0x8000:  # The length of the real length.
            size = length & 0x7FFF
            length = int.from_bytes(block[at : at + size]) if size <= 4 else len(block)
            at += min(size, 4)
        if at + length <= len(block):
            yield key, block[at : at + length]
            at += length
