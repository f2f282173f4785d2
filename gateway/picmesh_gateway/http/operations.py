"""Routes for whoever runs the server: status, retry, probes and metrics."""

from collections.abc import Iterator

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from pydantic import BaseModel
from sqlalchemy import select

from picmesh.errors import Unavailable
from picmesh_gateway import curation
from picmesh_gateway.catalog.services import State
from picmesh_gateway.http.context import Given
from picmesh_gateway.status import library_status
from picmesh_gateway.views import API, Status

router = APIRouter(tags=["operations"])

_LIBRARY_GAUGES = ("images", "pending", "failed")
_SERVICE_METRICS = {
    "backlog": (GaugeMetricFamily, "Tasks whose needs are met and that have no result yet."),
    "failed": (GaugeMetricFamily, "Tasks that have been given up."),
    "replicas": (GaugeMetricFamily, "Replicas that are ready."),
    "results": (CounterMetricFamily, "Results committed."),
    "failed_attempts": (CounterMetricFamily, "Attempts that failed, retried or not."),
    "seconds": (CounterMetricFamily, "Time spent on results and failed attempts."),
}


class Retried(BaseModel):
    retried: int


@router.get(f"{API}/status")
def get_status(gateway: Given) -> Status:
    return library_status(gateway.library)


@router.post(f"{API}/retry")
def retry(gateway: Given) -> Retried:
    """Give every failed task new tries."""
    return Retried(retried=curation.retry(gateway.library))


@router.get("/healthz")
async def live() -> str:
    """The process answers."""
    return "ok"


@router.get("/readyz")
def ready(gateway: Given, response: Response) -> str:
    """The catalog answers. A service that is down does not count: search works without it."""
    try:
        with gateway.library.catalog.read() as connection:
            connection.scalar(select(1))
    except Unavailable:  # the cause is not for callers without a token
        response.status_code = 503
        return "the catalog cannot be reached"
    return "ok"


@router.get("/metrics", response_class=Response)
def metrics(gateway: Given) -> Response:
    """For Prometheus. The figures come from the catalog, so every replica gives the same."""
    exposition = generate_latest(_StatusMetrics(library_status(gateway.library)))
    return Response(exposition, media_type=CONTENT_TYPE_LATEST)


class _StatusMetrics(Collector):
    def __init__(self, status: Status) -> None:
        self._status = status

    def collect(self) -> Iterator[Metric]:
        for name in _LIBRARY_GAUGES:
            help_text = Status.model_fields[name].description or ""
            yield GaugeMetricFamily(f"picmesh_{name}", help_text, getattr(self._status, name))
        for name, (kind, help_text) in _SERVICE_METRICS.items():
            family = kind(f"picmesh_service_{name}", help_text, labels=["service"])
            for service, figures in self._status.services.items():
                family.add_metric([service], getattr(figures, name))
            yield family
        states = GaugeMetricFamily(
            "picmesh_service_state", "1 for the state that it is in.", labels=["service", "state"]
        )
        for service, figures in self._status.services.items():
            for state in State:
                states.add_metric([service, state], figures.state == state)
        yield states
