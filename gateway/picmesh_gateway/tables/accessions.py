"""Which files show the object that a catalogue number names."""

import re
from collections.abc import Iterable, Iterator

Number = tuple[str, ...]

# A run of digits without its leading zeros, or of anything else but separators.
_PART = re.compile(r"0*(\d+)|([^\d\s._/,:;()#–-]+)")
_YEAR = re.compile(r"(?:1[6-9]|20)\d\d")
_VIEW = re.compile(
    "recto|verso|r|v|front|back|obverse|reverse|side|top|bottom|detail|view|page"
    "|master|access|print|web|thumb|crop"
)
_NAMED_VIEW = re.compile(rf"(.*\d[a-z]?)[ ._-]+(?:{_VIEW.pattern})[ ._-]?\d{{0,3}}")


def without_view(stem: str) -> str | None:
    """`p12` for `p12_verso` or `p12-detail-2`. None if the stem names no view."""
    match = _NAMED_VIEW.fullmatch(stem)
    return match[1] if match else None


def number_of(name: str) -> Number:
    """The parts of a name, whatever separates or pads them: `1987.012-4a` is 1987, 12, 4, a."""
    return tuple(digits or letters for digits, letters in _PART.findall(name))


class Catalogue:
    """The numbers in one table. They decide where one object ends and the next begins."""

    def __init__(self, numbers: Iterable[Number]) -> None:
        self._numbers = {number for number in numbers if any(map(str.isdecimal, number))}
        # With a row 1987.12.4.1, a number after 1987.12.4 is another object and not a view.
        self._divided = {number[:-1] for number in self._numbers if number[-1].isdecimal()}

    def objects_in(self, name: Number) -> Iterator[Number]:
        """The table's numbers for what a file of this name shows, the longest first."""
        for length in range(len(name), 0, -1):
            number, rest = name[:length], name[length:]
            if number in self._numbers:
                if self._is_view(number, rest):
                    yield number
                # A row for the verso adds to its object's. A row for part 4a stands alone.
                if not _VIEW.fullmatch(number[-1]):
                    return

    def _is_view(self, number: Number, rest: Number) -> bool:
        if not rest or _VIEW.fullmatch(rest[0]):
            return True
        if rest[0].isdecimal():
            # 1987.12 is a whole gift, and 1987_12_4 one of its objects.
            group = len(number) == 1 or (len(number) == 2 and _YEAR.fullmatch(number[0]))
            counter = len(rest[0]) <= 3 and not any(map(str.isdecimal, rest[1:]))
            return counter and not group and number not in self._divided
        return len(number) > 1  # 12_monkeys.jpg is not object 12
