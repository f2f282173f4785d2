"""What `sort:` asks for."""

from picmesh.errors import BadInput
from picmesh.words import fold
from picmesh_gateway.index.sorting import Order
from picmesh_gateway.search.fields import Fields, suggestion

NEWEST_FIRST = Order(descending=True, column="moment")


def parse_order(written: str, fields: Fields) -> Order:
    """Dates and measurements go from high to low, and the rest from A to Z; `-` reverses."""
    name, reverse = fold(written.removeprefix("-")), written.startswith("-")
    if name in fields.texts:
        return Order(reverse, field=name)
    if name in (columns := fields.numbers | {"date": "moment"}):
        return Order(not reverse, column=columns[name])
    if name in fields.tags:
        return Order(reverse, field=name)
    if name == "name" and "in" in fields.own:
        return Order(reverse)
    choices = {*columns, *fields.texts, *fields.tags, "name"}
    raise BadInput(f"sort:{written} names no field. {suggestion(name, choices)}")
