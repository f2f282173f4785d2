"""The counts beside the grid. Pure."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from picmesh_gateway.search.fields import USUAL_TEXTS, Fields
from picmesh_gateway.web.address import Address

LEADING = ("kind", "concept", "faces", "date")
MOST_YEARS = 12


class Choice(NamedTuple):
    label: str
    pictures: int
    chosen: bool
    link: str


def facet_names(fields: Fields) -> list[str]:
    """The leading ones that this library has, then every other tag and a table's own columns."""
    columns = sorted(fields.texts - USUAL_TEXTS)
    others = [*sorted(fields.tags), "keywords", "creator", "place", *columns]
    return list(dict.fromkeys([*(name for name in LEADING if name in fields.names), *others]))


def choices(address: Address, fields: Fields, name: str, counts: Mapping[str, int]) -> list[Choice]:
    if name == "date":
        return _dates(address, counts)
    values = sorted(counts, key=float) if name in fields.numbers else counts
    asked = address.values(name)
    return [
        Choice(_label(name, v), counts[v], v in asked, address.toggled(name, v)) for v in values
    ]


def _label(name: str, value: str) -> str:
    if name != "faces":
        return value
    return {"0": "no face", "1": "1 face"}.get(value, f"{value} faces")


def _dates(address: Address, by_year: Mapping[str, int]) -> list[Choice]:
    """Years or, where there are many, decades: choosing one of those shows its years."""
    span = 10 if len(by_year) > MOST_YEARS else 1
    counts = Counter[int]()
    for year, pictures in by_year.items():
        counts[int(year) // span * span] += pictures
    found = []
    for first in sorted(counts, reverse=True):
        label, value = (f"{first}s", f"{first}..{first + 9}") if span > 1 else (str(first),) * 2
        chosen = value in address.values("date")
        found.append(
            Choice(label, counts[first], chosen, address.only("date", "" if chosen else value))
        )
    return found
