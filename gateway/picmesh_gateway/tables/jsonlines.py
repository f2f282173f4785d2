"""JSON Lines: an object for each row. An array of such objects is read too."""

import json
import re
from collections.abc import Iterator
from typing import Any

from picmesh.errors import BadInput
from picmesh_gateway.tables import limits
from picmesh_gateway.tables.grid import Grid, Line

_GAP = re.compile(r"[\s,\[\]]*")
_START = re.compile(r'\s*(?:\[\s*)?\{\s*["}]')
# Numbers stay as written: 1987.10 is not 1987.1. NaN is how pandas writes an empty cell.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def is_json(text: str) -> bool:
    return _START.match(text) is not None


def read_json(text: str) -> Iterator[Grid]:
    """The table in `text`. Its headings are the keys of all the objects."""
    # Parsing twice costs less than holding every object until the last key is known.
    headings: dict[str, None] = {}
    for number, record in _records(text):
        headings |= dict.fromkeys(record)
        limits.COLUMNS.check(len(headings), f"line {number}")
    body = (
        Line(number, [record.get(heading, "") for heading in headings])
        for number, record in _records(text)
    )
    if headings:
        yield Grid(Line(1, list(headings)), body)


def _records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    start, end, number = 0, 0, 1
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        start, number = gap.end(), number + text.count("\n", start, gap.end())
        try:
            value, end = _DECODER.raw_decode(text, start)
            if not isinstance(value, dict):
                raise json.JSONDecodeError("Expecting an object", text, start)
            record = _cells(value)
        except json.JSONDecodeError as error:
            excerpt = text[start : start + 60].partition("\n")[0]
            raise BadInput(
                f"line {number}, {excerpt!r}, is not a row of JSON: {error}. "
                'Write one object a line, like {"file": "a.jpg", "caption": "A pier"}.'
            ) from None
        except RecursionError:
            raise BadInput(f"line {number} is nested too deeply to be a row.") from None
        yield number, record


def _cells(record: dict[str, Any]) -> dict[str, str]:
    if all(isinstance(value, str) for value in record.values()):
        return record
    parts: dict[str, list[str]] = {}
    for heading, part in _flatten(record, ""):
        parts.setdefault(heading, []).append(part)
    return {heading: "; ".join(filter(None, parts[heading])) for heading in parts}


def _flatten(value: object, heading: str) -> Iterator[tuple[str, str]]:
    """Headings and cells. `{"size": {"cm": 3}}` is headed "size cm"; a list repeats its heading."""
    match value:
        case str():
            yield heading, value
        case dict():
            for key, item in value.items():
                yield from _flatten(item, f"{heading} {key}".lstrip())
        case list():
            for item in value:
                yield from _flatten(item, heading)
        case bool():
            yield heading, str(value).lower()
        case _:
            yield heading, ""
