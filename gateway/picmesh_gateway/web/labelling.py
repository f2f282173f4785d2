"""The labels of a picture that a user can correct: one row for each in its view. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from picmesh.v1.service_pb2 import Description, Field
from picmesh_gateway.http.teaching_routes import Correction
from picmesh_gateway.web.shapes import Box, Findings, Thing


@dataclass(frozen=True)
class Row:
    service: str
    field: str
    said: list[str]
    """By the service."""
    corrected: list[str]
    """By the user."""
    options: Sequence[str]
    closed: bool
    """Whether it must be one of the options."""
    thing: Thing | None = None
    """None for a label of the whole picture."""


def label_rows(
    description: Description, findings: Findings, corrections: Sequence[Correction]
) -> Iterator[Row]:
    """A row for each object that the service found or, if it finds none, one for its first tag."""
    field = next((f for f in description.fields if f.kind != Field.KIND_NUMBER), None)
    if field is None:
        return

    def row(said: list[str], thing: Thing | None = None) -> Row:
        fitting = (c.names for c in corrections if _same(c.box, thing.box if thing else None))
        closed = field.kind == Field.KIND_TAG and bool(field.values)
        corrected = next(fitting, [])
        return Row(description.name, field.name, said, corrected, field.values, closed, thing)

    if "objects" in findings.shaped:
        yield from (row([thing.name], thing) for thing in findings.shaped["objects"])
    else:
        said = findings.plain.get(field.name) or []
        yield row(list(map(str, said if isinstance(said, list) else [said])))


def _same(one: Box | None, other: Box | None) -> bool:
    return bool(np.allclose(one, other, atol=1e-5)) if one and other else one is other
