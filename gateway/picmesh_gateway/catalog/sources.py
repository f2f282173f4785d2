"""Sources: the folders, files and S3 prefixes that the operator registered."""

from sqlalchemy import Connection, select

from picmesh.locations import lineage
from picmesh_gateway.catalog.database import upsert
from picmesh_gateway.catalog.occurrences import below
from picmesh_gateway.catalog.schema import sources

Sources = dict[str, str | None]
"""Each source's location, with the reason if it is offline. Outer ones come before inner ones."""


def load(connection: Connection) -> Sources:
    rows = connection.execute(select(sources).order_by(sources.c.location))
    return {row.location: row.offline for row in rows}


def under(connection: Connection, location: str) -> Sources:
    """Those at and below `location`."""
    rows = connection.execute(select(sources).where(below(sources.c.location, location)))
    return {row.location: row.offline for row in rows}


def covering(connection: Connection, location: str) -> list[str]:
    """Those at and above `location`."""
    above = sources.c.location.in_(list(lineage(location)))
    return list(connection.scalars(select(sources.c.location).where(above)))


def save(connection: Connection, location: str, offline: str | None = None) -> None:
    upsert(connection, sources, [{"location": location, "offline": offline}])


def drop_under(connection: Connection, location: str) -> int:
    return connection.execute(sources.delete().where(below(sources.c.location, location))).rowcount


def adopt(connection: Connection, location: str) -> None:
    """Register `location` in place of the sources below it. Those that are offline stay."""
    inner = below(sources.c.location, location) & sources.c.offline.is_(None)
    connection.execute(sources.delete().where(inner))
    save(connection, location)
