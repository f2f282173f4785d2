"""What users have taught: their labels, and the model that each service fitted to them."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, func, select

from picmesh.v1.service_pb2 import Example, Label
from picmesh_gateway.catalog import discards, images
from picmesh_gateway.catalog.database import upsert
from picmesh_gateway.catalog.schema import Stage, labels, models
from picmesh_gateway.catalog.schema import images as images_table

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
    chosen = labels.delete().where(labels.c.service == service)
    connection.execute(chosen if origin is None else chosen.where(labels.c.origin == origin))


def load(connection: Connection, service: str) -> dict[str, Labels]:
    """By origin."""
    query = select(labels).where(labels.c.service == service).order_by(*labels.primary_key)
    found: dict[str, dict[str, Sequence[Label]]] = {}
    for row in connection.execute(query):
        found.setdefault(row.origin, {})[row.image_id] = Example.FromString(row.example).labels
    return dict(found)


def corrections(connection: Connection, service: str, image_id: str) -> Sequence[Label]:
    """The labels that were given in the picture's page."""
    query = select(labels.c.example).filter_by(service=service, origin=FROM_PAGE, image_id=image_id)
    return Example.FromString(connection.scalar(query) or b"").labels


def count_pictures(connection: Connection, service: str, origin: str | None = None) -> int:
    """How many of the library's pictures have labels from one origin, or from any."""
    query = (
        select(func.count(labels.c.image_id.distinct()))
        .join_from(labels, images_table, images_table.c.id == labels.c.image_id)
        .where(labels.c.service == service, labels.c.example != b"")
        .where(images_table.c.stage != Stage.GONE)
    )
    chosen = query if origin is None else query.where(labels.c.origin == origin)
    return connection.scalar(chosen) or 0


def hand_on(
    connection: Connection, earlier: str, heir: str, *, overrule: bool, regions: bool
) -> None:
    """As `words.hand_on`. Without `regions`, labels for a box or a mask are left behind."""
    rows = connection.execute(select(labels).where(labels.c.image_id.in_([earlier, heir]))).all()
    own = {(row.service, row.origin) for row in rows if row.image_id == heir and not overrule}
    for row in rows:
        if row.image_id == earlier and (row.service, row.origin) not in own:
            given = Example.FromString(row.example).labels
            kept = [each for each in given if regions or not (each.mask or each.HasField("box"))]
            save(connection, row.service, row.origin, {heir: kept})


def set_model(connection: Connection, service: str, blob: str | None) -> None:
    """Every picture is planned again, and what the model changes is rerun."""
    outdated = models.delete().where(models.c.service == service).returning(models.c.blob)
    discards.add_blobs(connection, connection.scalars(outdated).all())
    if blob:
        connection.execute(models.insert(), {"service": service, "blob": blob})
    images.touch_all(connection)
