"""Query-time calls in the mesh."""

from typing import Any

from picmesh.errors import Unavailable
from picmesh.mesh.calling import call_any
from picmesh.settings import Settings
from picmesh_gateway.catalog.services import Known
from picmesh_gateway.transport.interface import Method, patience


class MeshCaller:
    """A `Caller`. Replicas announce their own addresses, so it needs no load balancer."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def call(self, service: Known, method: Method, request: Any) -> Any:
        if not (addresses := [address for address in service.replicas if address]):
            raise Unavailable(service.detail or f"it is {service.state}")
        timeout = patience(method, self._settings)
        return call_any(addresses, method, request, timeout, self._settings)

    def close(self) -> None:
        """Channels belong to the process, and close with it."""
