"""Whether 01/02/2024 is in January or February, which only the rest of its column can tell."""

import re
from collections.abc import Iterable
from typing import Literal

from picmesh.errors import BadInput

DateOrder = Literal["dmy", "mdy"]

_FIGURES = re.compile(r"(?<![\d/.])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4})(?!\d)")


def settle_order(dates: Iterable[tuple[str, str]], stated: DateOrder | None) -> DateOrder | None:
    """The order of a column, given each value's place in the table and its text.

    None if no value depends on it. Raises `BadInput` if one does and the column leaves it open.
    """
    examples: dict[DateOrder | None, str] = {}
    for place, text in dates:
        for match in _FIGURES.finditer(text):
            one, other = int(match[1]), int(match[3])
            if one != other and min(one, other) <= 12 and max(one, other) <= 31:
                examples.setdefault(_evident_order(one, other), f"{match[0]!r} on {place}")
    doubtful = examples.pop(None, None)
    if stated or not doubtful:
        return stated
    if len(examples) == 1:
        return next(iter(examples))
    mixed = f", and the column has both orders: {' and '.join(examples.values())}"
    raise BadInput(
        f"the date {doubtful} could have the day or the month first{mixed if examples else ''}. "
        "Say which with --date-order dmy or --date-order mdy, or write dates as YYYY-MM-DD."
    )


def to_iso(text: str, order: DateOrder | None) -> str:
    """Rewrite the days in figures as YYYY-MM-DD, so that each can be read without its column."""

    def rewrite(match: re.Match[str]) -> str:
        day, month = int(match[1]), int(match[3])
        if (_evident_order(day, month) or order) == "mdy":
            day, month = month, day
        return f"{match[4]}-{month:02}-{day:02}" if month <= 12 and day <= 31 else match[0]

    return _FIGURES.sub(rewrite, text)


def _evident_order(one: int, other: int) -> DateOrder | None:
    return "dmy" if one > 12 else "mdy" if other > 12 else None
