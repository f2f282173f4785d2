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
    """The filter that finds pictures with such a label. Empty if there is none."""
    said: list[str]
    """By the service."""
    corrected: list[str]
    """By the user."""
    options: Sequence[str] = ()
    """If there are any, the label must be one of them."""
    thing: Thing | None = None
    """None for a label of the whole picture."""


def label_rows(
    description: Description, findings: Findings, corrections: Sequence[Correction]
) -> Iterator[Row]:
    """A row for each object that the service found or, if it finds none, one for its first tag."""

    def corrected(box: Box | None) -> list[str]:
        return next((each.names for each in corrections if _same(each.box, box)), [])

    tags = [field for field in description.fields if field.kind != Field.KIND_NUMBER]
    if "objects" in findings.shaped:
        name = next((field.name for field in tags if not _options(field)), "")
        for thing in findings.shaped["objects"]:
            yield Row(description.name, name, [thing.name], corrected(thing.box), thing=thing)
    elif tags:
        value = findings.plain.get(tags[0].name) or []
        said = list(map(str, value if isinstance(value, list) else [value]))
        yield Row(description.name, tags[0].name, said, corrected(None), _options(tags[0]))


def _options(field: Field) -> Sequence[str]:
    return field.values if field.kind == Field.KIND_TAG else ()


def _same(one: Box | None, other: Box | None) -> bool:
    return bool(np.allclose(one, other, atol=1e-5)) if one and other else one is other
