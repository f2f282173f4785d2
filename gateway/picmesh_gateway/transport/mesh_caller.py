"""Query-time calls over gRPC, spread across a service's replicas."""

import random
from functools import lru_cache
from typing import Any

import grpc

from picmesh.errors import Unavailable
from picmesh.mesh.rpc import MESSAGE_LIMIT, credentials
from picmesh.settings import Settings
from picmesh.v1.service_pb2_grpc import AnalyzerStub
from picmesh_gateway.catalog.services import Known
from picmesh_gateway.transport.interface import Method

QUERY_SECONDS = 5
MAX_TRIES = 3

_OPTIONS = (MESSAGE_LIMIT, ("grpc.max_reconnect_backoff_ms", 1000), ("grpc.enable_http_proxy", 0))


class MeshCaller:
    """A `Caller`. Replicas announce their own addresses, so it needs no load balancer."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stub = lru_cache(maxsize=256)(_connect)

    def call(self, service: Known, method: Method, request: Any) -> Any:
        addresses = [address for address in service.replicas if address]
        timeout = self._settings.task_timeout if method == "analyze" else QUERY_SECONDS
        cause = service.detail or f"it is {service.state}"
        for address in random.sample(addresses, min(len(addresses), MAX_TRIES)):
            try:
                remote = getattr(self._stub(address), method.capitalize())
                return remote(request, timeout=timeout, metadata=credentials(self._settings))
            except grpc.RpcError as error:
                if error.code() != grpc.StatusCode.UNAVAILABLE:
                    raise Unavailable(error.details() or error.code().name) from error
                cause = "no replica answers"
        raise Unavailable(cause)

    def close(self) -> None:
        self._stub.cache_clear()


def _connect(address: str) -> AnalyzerStub:
    return AnalyzerStub(grpc.insecure_channel(address, _OPTIONS))
