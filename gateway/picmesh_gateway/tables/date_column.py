"""What only a whole column of dates can tell, such as whether 01/02/2024 is in January."""

import re
from collections.abc import Mapping
from typing import Literal

from picmesh.errors import BadInput
from picmesh_gateway.dates import parse_period

DateOrder = Literal["dmy", "mdy"]

_FIGURES = re.compile(r"(?<![\d/.])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
# What a spreadsheet does to a column of dates. Neither can be undone with certainty.
_DAMAGE = {
    "is a spreadsheet's count of days": re.compile(
        r"(?!9999$)(?:2[2-9]|[3-9]\d|\d{3})\d\d(?:\.\d+)?"
    ),
    "has no century": re.compile(r"\d\d?([./-])(?:\d\d?|[^\W\d]{3})\1\d\d(?: .*)?"),
}


def settle_dates(places: Mapping[str, str], stated: DateOrder | None) -> dict[str, str]:
    """New spellings, with YYYY-MM-DD, for the values that cannot be read without their column.

    `places` gives each distinct value of the column, and where it first occurs.
    """
    for fault, pattern in _DAMAGE.items():
        damaged = [text for text in places if pattern.fullmatch(text)]
        if len(damaged) > len(places) / 2:
            raise BadInput(
                f"the date {damaged[0]!r} on {places[damaged[0]]} {fault}, like most of its "
                "column. Format the column as YYYY-MM-DD and save it again, or give it another "
                "heading to keep it as text."
            )
    order = stated or _column_order(places)
    spellings = {text: _to_iso(text, order) for text in places}
    return {old: new for old, new in spellings.items() if new != old and parse_period(new)}


def _column_order(places: Mapping[str, str]) -> DateOrder | None:
    """None if no value depends on it."""
    examples: dict[DateOrder | None, str] = {}
    for text, place in places.items():
        for match in _FIGURES.finditer(text):
            one, other = int(match[1]), int(match[3])
            if one != other and min(one, other) <= 12 and max(one, other) <= 31:
                examples.setdefault(_evident_order(one, other), f"{match[0]!r} on {place}")
    doubtful = examples.pop(None, None)
    if doubtful is None:
        return None
    if len(examples) == 1:
        return next(iter(examples))
    mixed = f", and the column has both orders: {' and '.join(examples.values())}"
    raise BadInput(
        f"the date {doubtful} could have the day or the month first{mixed if examples else ''}. "
        "Say which with --date-order dmy or --date-order mdy, or write dates as YYYY-MM-DD."
    )


def _to_iso(text: str, order: DateOrder | None) -> str:
    def rewrite(match: re.Match[str]) -> str:
        day, month = int(match[1]), int(match[3])
        if (_evident_order(day, month) or order) == "mdy":
            day, month = month, day
        return f"{match[4]}-{month:02}-{day:02}"

    return _FIGURES.sub(rewrite, text)


def _evident_order(one: int, other: int) -> DateOrder | None:
    return "dmy" if one > 12 else "mdy" if other > 12 else None
