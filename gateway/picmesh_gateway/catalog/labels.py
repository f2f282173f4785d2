"""What users have taught: their labels, and the model that each service fitted to them."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, select

from picmesh.v1.service_pb2 import Example, Label
from picmesh_gateway.catalog import images
from picmesh_gateway.catalog.database import upsert
from picmesh_gateway.catalog.schema import labels, models

Labels = Mapping[str, Sequence[Label]]
"""By image id."""

FROM_KEYWORDS, FROM_PAGE = "keywords", "page"


def save(connection: Connection, service: str, origin: str, given: Labels) -> None:
    """Replace what `origin` said of these pictures."""
    about = {"service": service, "origin": origin}
    rows = [
        about | {"image_id": image_id, "example": Example(labels=each).SerializeToString()}
        for image_id, each in given.items()
    ]
    upsert(connection, labels, rows)


def drop(connection: Connection, service: str, origin: str | None = None) -> None:
    """Forget one origin's labels, or all."""
    chosen = [labels.c.service == service, *[labels.c.origin == origin] * (origin is not None)]
    connection.execute(labels.delete().where(*chosen))


def load(connection: Connection, service: str, image_id: str | None = None) -> dict[str, Labels]:
    """By origin."""
    query = select(labels).where(labels.c.service == service).order_by(*labels.primary_key)
    if image_id:
        query = query.where(labels.c.image_id == image_id)
    found: dict[str, dict[str, Sequence[Label]]] = {}
    for row in connection.execute(query):
        found.setdefault(row.origin, {})[row.image_id] = Example.FromString(row.example).labels
    return dict(found)


def set_model(connection: Connection, service: str, blob: str | None) -> None:
    """Every picture is planned again, and what the model changes is rerun."""
    connection.execute(models.delete().where(models.c.service == service))
    if blob:
        connection.execute(models.insert(), {"service": service, "blob": blob})
    images.touch_all(connection)
