"""The services that a library knows: what they last said of themselves, and their totals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from sqlalchemy import Connection, bindparam, select

from picmesh.v1.service_pb2 import Description, Result
from picmesh_gateway.catalog.schema import models, services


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
    model: str = field(default="", compare=False)
    """The blob that it was taught. The catalog knows this, and the transport does not."""

    @property
    def active(self) -> bool:
        """Whether pictures are incomplete without its result."""
        return self.state not in (State.UNAVAILABLE, State.OFF)


Registry = Mapping[str, Known]

_WITH_MODELS = (
    select(services, models.c.blob)
    .outerjoin(models, models.c.service == services.c.name)
    .order_by(services.c.name)
)
_ADD_TO_TOTALS = (
    services.update()
    .where(services.c.name == bindparam("service"))
    .values(
        results=services.c.results + bindparam("made"),
        failures=services.c.failures + bindparam("failed"),
        seconds=services.c.seconds + bindparam("spent"),
    )
)
_IMPLAUSIBLE_SECONDS = 1e6  # a plug-in's mistake, or its NaN, must not spoil the total for good


def load(connection: Connection) -> dict[str, Known]:
    return {
        row.name: Known(
            Description.FromString(row.description),
            State(row.state),
            row.detail,
            tuple(row.replicas),
            row.blob or "",
        )
        for row in connection.execute(_WITH_MODELS)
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


def count(connection: Connection, answers: Iterable[Result]) -> None:
    """Add to the services' totals."""
    sums: dict[str, Counter[str]] = defaultdict(Counter)
    seconds: dict[str, float] = defaultdict(float)
    for result in answers:
        sums[result.service]["failed" if result.HasField("failure") else "made"] += 1
        if 0 < result.seconds < _IMPLAUSIBLE_SECONDS:
            seconds[result.service] += result.seconds
    if rows := [
        {"service": name, "made": each["made"], "failed": each["failed"], "spent": seconds[name]}
        for name, each in sums.items()
    ]:
        connection.execute(_ADD_TO_TOTALS, rows)
