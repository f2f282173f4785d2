"""Counting the matches by a field."""

from picmesh.errors import BadInput
from picmesh_gateway.index.arrays import Mask
from picmesh_gateway.index.counting import count_numbers, count_shown
from picmesh_gateway.index.snapshot import Snapshot
from picmesh_gateway.search.fields import Fields

MAX_FACET_VALUES = 100


def count_values(index: Snapshot, where: Mask, name: str, fields: Fields) -> dict[str, int]:
    """The commonest values of a field, with how many pictures have each. Dates count by year."""
    if name == "date":
        counted = count_numbers(index, where, "year")
    elif name in fields.texts or name in fields.tags:
        counted = count_shown(index, where, name)
    elif name in fields.numbers:
        counted = count_numbers(index, where, fields.numbers[name])
    else:
        raise BadInput(f"{name} has no values to count.")
    commonest = counted.sort_by([("count", "descending"), ("value", "ascending")])
    return {each["value"]: each["count"] for each in commonest[:MAX_FACET_VALUES].to_pylist()}
