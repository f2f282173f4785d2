"""Calling a service over gRPC, at whichever of its replicas answers."""

import random
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import grpc

from picmesh.errors import BadInput, Unavailable
from picmesh.limits import MAX_UPLOAD_BYTES
from picmesh.settings import Settings
from picmesh.v1.service_pb2_grpc import AnalyzerStub

# An example to search by travels in the call, and so does a lesson.
MESSAGE_LIMIT = ("grpc.max_receive_message_length", MAX_UPLOAD_BYTES + (1 << 20))
MAX_TRIES = 3

_OPTIONS = (
    MESSAGE_LIMIT,
    ("grpc.max_reconnect_backoff_ms", 1000),
    # In spite of its name, how long connecting may take. A pod that is gone sends no refusal.
    ("grpc.min_reconnect_backoff_ms", 5000),
    ("grpc.enable_http_proxy", 0),
)


def credentials(settings: Settings) -> tuple[tuple[str, str], ...]:
    """The metadata that a call must carry."""
    secret = settings.mesh_secret
    return (("authorization", f"Bearer {secret.get_secret_value()}"),) if secret else ()


def call_any(
    addresses: Sequence[str], method: str, request: object, timeout: float, settings: Settings
) -> Any:
    """Raises `BadInput` if the service does, and `Unavailable` for all else."""
    for address in random.sample(addresses, min(len(addresses), MAX_TRIES)):
        try:
            remote = getattr(_stub(address), method.capitalize())
            return remote(request, timeout=timeout, metadata=credentials(settings))
        except grpc.RpcError as error:
            if error.code() != grpc.StatusCode.UNAVAILABLE:
                kind = BadInput if error.code() == grpc.StatusCode.INVALID_ARGUMENT else Unavailable
                raise kind(error.details() or error.code().name) from error
    raise Unavailable("no replica answers")


@lru_cache(maxsize=256)
def _stub(address: str) -> AnalyzerStub:
    return AnalyzerStub(grpc.insecure_channel(address, _OPTIONS))
