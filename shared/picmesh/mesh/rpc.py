"""A service's gRPC server: its own calls, health and reflection."""

import hmac
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from picmesh.errors import BadInput, Unavailable
from picmesh.host import ServiceHost
from picmesh.mesh.calling import MESSAGE_LIMIT, credentials
from picmesh.network import is_loopback, join_address
from picmesh.settings import Settings
from picmesh.v1 import service_pb2

_CONTRACT = service_pb2.DESCRIPTOR.services_by_name["Analyzer"]
ANALYZER = _CONTRACT.full_name
LIVENESS = "live"  # a health name that is serving even while the model loads


class RpcServer:
    def __init__(self, host: ServiceHost, settings: Settings, bind: str, port: int) -> None:
        if not (is_loopback(bind) or settings.mesh_secret):
            raise BadInput(f"Listening on {bind} needs credentials. Set PICMESH_MESH_SECRET.")
        self._host = host
        self._ready = False
        self._health = health.HealthServicer()
        self._health.set(LIVENESS, health_pb2.HealthCheckResponse.SERVING)
        self.set_ready(False)
        self._server = grpc.server(
            ThreadPoolExecutor(32),  # enough that slow calls, such as crawls, leave one for probes
            interceptors=[_SecretCheck(secret) for _, secret in credentials(settings)],
            # With port reuse, a second process would silently share the first one's calls.
            options=[MESSAGE_LIMIT, ("grpc.so_reuseport", 0)],
        )
        handlers = {method.name: self._handler(method) for method in _CONTRACT.methods}
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(ANALYZER, handlers)]
        )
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

    def _handler(self, method: MethodDescriptor) -> Any:
        """Each call of the contract goes to the host's method of the same name."""

        def answer(request: Message, context: grpc.ServicerContext) -> Any:
            if method.name == "Describe":
                return self._host.description
            if not self._ready:
                context.abort(grpc.StatusCode.UNAVAILABLE, "it is still loading")
            try:
                return getattr(self._host, method.name.lower())(request)
            except NotImplementedError:
                context.abort(grpc.StatusCode.UNIMPLEMENTED, f"it does not offer {method.name}")
            except BadInput as error:
                context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))
            except Unavailable as error:
                context.abort(grpc.StatusCode.FAILED_PRECONDITION, str(error))

        return grpc.unary_unary_rpc_method_handler(
            answer,
            GetMessageClass(method.input_type).FromString,
            GetMessageClass(method.output_type).SerializeToString,
        )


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
