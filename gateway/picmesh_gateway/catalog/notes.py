"""Small named values that processes leave for each other."""

from typing import Any, Literal

from sqlalchemy import Connection, select

from picmesh_gateway.catalog.database import upsert
from picmesh_gateway.catalog.schema import notes

Name = Literal[
    "index",  # the edition to read
    "offer",  # the sources that visitors may search
    "verify",  # true when the index has given an error, and should be checked
    "rebuild",  # the name of a table that is to be replaced
    "rebuilt",  # how far a rebuild has come: pictures done, and in all
]


def get(connection: Connection, name: Name) -> Any:
    return connection.scalar(select(notes.c.value).where(notes.c.name == name))


def put(connection: Connection, name: Name, value: object) -> None:
    upsert(connection, notes, [{"name": name, "value": value}])
