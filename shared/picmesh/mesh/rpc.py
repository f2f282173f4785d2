"""A service's gRPC server: its own calls, health and reflection."""

import hmac
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from picmesh.errors import BadInput, Unavailable
from picmesh.host import ServiceHost
from picmesh.limits import MAX_UPLOAD_BYTES
from picmesh.network import is_loopback, join_address
from picmesh.settings import Settings
from picmesh.v1 import service_pb2, service_pb2_grpc

ANALYZER = service_pb2.DESCRIPTOR.services_by_name["Analyzer"].full_name
LIVENESS = "live"  # a health name that is serving even while the model loads

# An example to search by travels in the call.
MESSAGE_LIMIT = ("grpc.max_receive_message_length", MAX_UPLOAD_BYTES + (1 << 20))


def credentials(settings: Settings) -> tuple[tuple[str, str], ...]:
    """The metadata that a call must carry."""
    secret = settings.mesh_secret
    return (("authorization", f"Bearer {secret.get_secret_value()}"),) if secret else ()


class RpcServer(service_pb2_grpc.AnalyzerServicer):
    def __init__(self, host: ServiceHost, settings: Settings, bind: str, port: int) -> None:
        if not (is_loopback(bind) or settings.mesh_secret):
            raise BadInput(f"Listening on {bind} needs credentials. Set PICMESH_MESH_SECRET.")
        self._host = host
        self._ready = False
        self._health = health.HealthServicer()
        self._health.set(LIVENESS, health_pb2.HealthCheckResponse.SERVING)
        self.set_ready(False)
        self._server = grpc.server(
            ThreadPoolExecutor(8),
            interceptors=[_SecretCheck(secret) for _, secret in credentials(settings)],
            # With port reuse, a second process would silently share the first one's calls.
            options=[MESSAGE_LIMIT, ("grpc.so_reuseport", 0)],
        )
        service_pb2_grpc.add_AnalyzerServicer_to_server(self, self._server)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        names = (ANALYZER, health.SERVICE_NAME, reflection.SERVICE_NAME)
        reflection.enable_server_reflection(names, self._server)
        try:
            self.port = self._server.add_insecure_port(join_address(bind, port))
        except RuntimeError:
            raise Unavailable(f"Cannot listen on {join_address(bind, port)}.") from None
        self._server.start()

    def set_ready(self, ready: bool) -> None:
        self._ready = self._ready or ready  # calls that arrive while it drains are still answered
        status = health_pb2.HealthCheckResponse
        for name in ("", ANALYZER):
            self._health.set(name, status.SERVING if ready else status.NOT_SERVING)

    def stop(self, grace: float) -> None:
        self._server.stop(grace).wait()

    def Describe(  # noqa: N802
        self, request: service_pb2.DescribeRequest, context: grpc.ServicerContext
    ) -> service_pb2.Description:
        return self._host.description

    def Analyze(  # noqa: N802
        self, request: service_pb2.Task, context: grpc.ServicerContext
    ) -> service_pb2.Result:
        self._require_ready(context)
        return self._host.analyze(request)

    def Interpret(  # noqa: N802
        self, request: service_pb2.Clause, context: grpc.ServicerContext
    ) -> service_pb2.Interpretation:
        self._require_ready(context)
        if not self._host.description.interprets:
            context.abort(grpc.StatusCode.UNIMPLEMENTED, "This service does not interpret queries.")
        return self._host.interpret(request)

    def _require_ready(self, context: grpc.ServicerContext) -> None:
        if not self._ready:
            context.abort(grpc.StatusCode.UNAVAILABLE, "it is still loading")


class _SecretCheck(grpc.ServerInterceptor):
    """Health checks are exempt, because Kubernetes' probes can send no metadata."""

    def __init__(self, expected: str) -> None:
        self._expected = expected.encode()

    def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Any],
        details: grpc.HandlerCallDetails,
    ) -> Any:
        given = str(dict(details.invocation_metadata).get("authorization", "")).encode()
        exempt = details.method.startswith(f"/{health.SERVICE_NAME}/")
        if exempt or hmac.compare_digest(given, self._expected):
            return continuation(details)
        return grpc.stream_stream_rpc_method_handler(_refuse)


def _refuse(_requests: object, context: grpc.ServicerContext) -> None:
    context.abort(grpc.StatusCode.UNAUTHENTICATED, "The mesh's secret is missing or wrong.")
