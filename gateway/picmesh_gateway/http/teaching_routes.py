"""Correcting what a service said of a picture, and teaching it from those corrections."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from picmesh.v1.service_pb2 import Box, Label
from picmesh_gateway.catalog import labels, records, services
from picmesh_gateway.catalog.labels import FROM_PAGE
from picmesh_gateway.http.context import Given
from picmesh_gateway.teaching import lessons
from picmesh_gateway.teaching.lessons import Taught

router = APIRouter(tags=["teaching"])

Fraction = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$"
    ),
]


class Correction(BaseModel):
    model_config = ConfigDict(extra="forbid")

    names: list[Name] = Field(max_length=100, description="An empty list withdraws the correction.")
    box: tuple[Fraction, Fraction, Fraction, Fraction] | None = Field(
        None, description="x, y, width and height, as fractions. Null means the whole picture."
    )


class Pupil(BaseModel):
    service: str
    measure: str = Field(description="What its held-out score measures.")
    corrected: int = Field(description="Pictures that have corrections.")
    labelled: int = Field(description="Pictures that have labels from any source.")


@router.get("/images/{image_id}/corrections")
def list_corrections(gateway: Given, image_id: str) -> dict[str, list[Correction]]:
    """A picture's corrections, under each service that can be taught."""
    with gateway.library.catalog.read() as connection:
        full_id = records.find(connection, image_id, services=()).id
        return {
            name: list(map(_correction, labels.corrections(connection, name, full_id)))
            for name in lessons.pupils(services.load(connection))
        }


@router.put("/images/{image_id}/corrections/{service}", status_code=204)
def correct(gateway: Given, image_id: str, service: str, correction: Correction) -> None:
    """Say what is in the picture, or in one box. It takes effect when the service is taught."""
    label = Label(names=correction.names)
    if correction.box:
        x, y, width, height = correction.box
        label.box.CopyFrom(Box(x=x, y=y, width=width, height=height))
    lessons.correct(gateway.library, service, image_id, label)


@router.get("/teach")
def list_pupils(gateway: Given) -> list[Pupil]:
    """The services that can be taught, and what they have to learn from."""
    with gateway.library.catalog.read() as connection:
        return [
            Pupil(
                service=name,
                measure=known.description.measure,
                corrected=labels.count_pictures(connection, name, FROM_PAGE),
                labelled=labels.count_pictures(connection, name),
            )
            for name, known in lessons.pupils(services.load(connection)).items()
        ]


@router.post("/teach/{service}")
def teach(gateway: Given, service: str) -> Taught:
    """Fit a service to its corrections and earlier labels. The library is then updated."""
    return lessons.teach(gateway.library, gateway.caller, service, {})


def _correction(label: Label) -> Correction:
    box = label.box
    # A label holds single-precision floats.
    sides = tuple(round(side, 6) for side in (box.x, box.y, box.width, box.height))
    return Correction(names=list(label.names), box=sides if label.HasField("box") else None)
