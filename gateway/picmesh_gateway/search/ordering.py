"""Sorting and counting by a field."""

import re
from collections import Counter
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from picmesh.errors import BadInput
from picmesh.words import fold
from picmesh_gateway.index.reader import Snapshot
from picmesh_gateway.index.sql import Condition
from picmesh_gateway.search.fields import Fields, suggestion
from picmesh_gateway.search.ranges import number_span

MAX_FACET_VALUES = 100


@dataclass(frozen=True)
class Order:
    field: str
    column: str | None
    """None for a field that has no column of its own."""
    descending: bool


NEWEST_FIRST = Order("date", "moment", descending=True)


def parse_order(written: str, fields: Fields) -> Order:
    """Dates and measurements go from high to low, and the rest from A to Z; `-` reverses."""
    name, reverse = fold(written.removeprefix("-")), written.startswith("-")
    if name in fields.texts:
        return Order(name, None, reverse)
    if name in (columns := fields.numbers | {"date": "moment"}):
        return Order(name, columns[name], not reverse)
    if name in fields.tags or (name == "name" and "in" in fields.own):
        return Order(name, "place" if name == "name" else None, reverse)
    choices = {*columns, *fields.texts, *fields.tags, "name"}
    raise BadInput(f"sort:{written} names no field. {suggestion(name, choices)}")


def sorted_page(
    index: Snapshot, where: Condition, order: Order, offset: int, limit: int
) -> list[str]:
    if order.column:
        return index.ordered(where, order.column, order.descending, offset, limit)
    values = index.values(where, order.field).to_pydict()
    first = dict(zip(reversed(values["id"]), reversed(values["value"]), strict=True))
    keys = {value: natural_key(value) for value in set(first.values())}
    ids: list[str] = index.columns(where, "id", "place").sort_by("place")["id"].to_pylist()
    having = sorted(
        (i for i in ids if i in first), key=lambda i: keys[first[i]], reverse=order.descending
    )
    return (having + [i for i in ids if i not in first])[offset : offset + limit]


def natural_key(value: str) -> tuple[bool, float, list[str | int]]:
    """Numbers by their size, then texts, with "box 9" before "box 10"."""
    span = number_span(value)
    parts = re.split(r"(\d{1,18})", fold(value))
    return (
        span is None,
        span[0] if span else 0,
        [int(p) if i % 2 else p for i, p in enumerate(parts)],
    )


def count_values(index: Snapshot, where: Condition, name: str, fields: Fields) -> dict[str, int]:
    """The commonest values of a field, with how many pictures have each. Dates count by year."""
    if name == "date":
        seconds = index.columns(where, "moment")["moment"].cast(pa.int64(), safe=False)
        values = pc.year(seconds.cast(pa.timestamp("s")))
    elif name in fields.texts or name in fields.tags:
        values = index.values(where, name)["value"]
    elif name in fields.numbers:
        values = index.columns(where, fields.numbers[name])[0]
    else:
        raise BadInput(f"{name} has no values to count.")
    counted = pc.value_counts(values.drop_null().cast(pa.string())).to_pylist()
    ordered = sorted(counted, key=lambda entry: entry["values"])
    return dict(Counter({e["values"]: e["counts"] for e in ordered}).most_common(MAX_FACET_VALUES))
