"""The one seam between the gateway and its services."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, Protocol

from picmesh.settings import Settings
from picmesh.v1.ingest_pb2 import Event
from picmesh.v1.service_pb2 import Result, Task

if TYPE_CHECKING:  # every worker process imports this module, and has no use for SQLAlchemy
    from picmesh_gateway.catalog.services import Known, Registry

Method = Literal["analyze", "interpret", "rescore", "fit", "crawl"]


def patience(method: Method, settings: Settings) -> float:
    """How many seconds a call may take."""
    return {"interpret": 20, "rescore": 20, "fit": 3600}.get(method, settings.task_timeout)


class Queue(Protocol):
    """Background work, for the combiner alone. It may lose or repeat a task or a result."""

    def survey(self, known: "Registry") -> "Registry":
        """How each service stands now, given how the catalog last saw them."""

    def window(self, service: "Known") -> int:
        """How many of the service's tasks may be under way at once."""

    def outstanding(self, service: str) -> Collection[str]:
        """The keys of the tasks under way. A key that leaves without a result is sent again."""

    def send(self, tasks: Sequence[Task]) -> None: ...

    def receive(self, timeout: float) -> list[Result]:
        """Gather results for `timeout` seconds, or less if the services are about to run dry."""

    def publish(self, events: Mapping[str, Event]) -> None:
        """Tell listeners of `events`, each under a unique id. Raises `Unavailable`."""

    def close(self) -> None: ...


class Caller(Protocol):
    """Calls that someone is waiting for, from any thread."""

    def call(self, service: "Known", method: Method, request: Any) -> Any:
        """Call a method of the Analyzer contract. Raises `Unavailable` if there is no answer."""

    def close(self) -> None: ...
