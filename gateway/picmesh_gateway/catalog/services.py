"""The services that a library knows: what they last said of themselves, and their totals."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import Connection, select

from picmesh.v1.service_pb2 import Description
from picmesh_gateway.catalog.schema import services


class State(StrEnum):
    READY = "ready"
    LOADING = "loading"
    DOWN = "down"  # no replica is running; its work waits
    UNAVAILABLE = "unavailable"  # it lacks a model or an extra; nothing waits for it
    OFF = "off"


@dataclass(frozen=True)
class Known:
    description: Description
    state: State
    detail: str = ""
    replicas: tuple[str, ...] = ()

    @property
    def active(self) -> bool:
        """Whether pictures are incomplete without its result."""
        return self.state not in (State.UNAVAILABLE, State.OFF)


Registry = Mapping[str, Known]


def load(connection: Connection) -> dict[str, Known]:
    return {
        row.name: Known(
            Description.FromString(row.description),
            State(row.state),
            row.detail,
            tuple(row.replicas),
        )
        for row in connection.execute(select(services).order_by(services.c.name))
    }


def save(connection: Connection, changed: Iterable[Known]) -> None:
    for known in changed:
        row = {
            "name": known.description.name,
            "description": known.description.SerializeToString(),
            "state": known.state,
            "detail": known.detail,
            "replicas": known.replicas,
        }
        if not connection.execute(
            services.update().where(services.c.name == row["name"]), row
        ).rowcount:
            connection.execute(services.insert(), row | {"results": 0, "failures": 0, "seconds": 0})


def count(connection: Connection, name: str, results: int, failures: int, seconds: float) -> None:
    totals = services.update().values(
        results=services.c.results + results,
        failures=services.c.failures + failures,
        seconds=services.c.seconds + seconds,
    )
    connection.execute(totals.where(services.c.name == name))
