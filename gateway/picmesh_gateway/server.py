"""A gateway process: the HTTP server, and the background jobs of its roles."""

import socket
import threading
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing

from picmesh.errors import BadInput, Unavailable
from picmesh.network import is_loopback, join_address
from picmesh.settings import Settings
from picmesh_gateway.http.discovery import advertised
from picmesh_gateway.jobs import running
from picmesh_gateway.library import Job, Library
from picmesh_gateway.public.settings import PublicSettings
from picmesh_gateway.transport.choice import open_caller

JOBS_OF_ROLE: dict[str, tuple[Job, ...]] = {
    "api": (),
    "combiner": ("combiner", "watcher", "crawler"),
    "indexer": ("indexer",),
}


def listen(settings: Settings, host: str, port: int) -> socket.socket:
    # Visitors come through a proxy, which looks like this machine and may pass on too much.
    offered = PublicSettings.of(settings).sources
    if (offered or not is_loopback(host)) and not (settings.write_token or settings.read_token):
        opening = "PICMESH_PUBLIC_SOURCES" if offered else f"Listening on {host}"
        raise BadInput(
            f"{opening} would open the library to the network. Set PICMESH_WRITE_TOKEN "
            "or PICMESH_READ_TOKEN to a secret of at least 16 characters."
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {join_address(host, port)}: {error.strerror}"
        ) from None
    # Connections inherit it. asyncio would set it only on sockets that it had made itself.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def run_gateway(
    library: Library,
    listener: socket.socket,
    roles: Collection[str],
    on_ready: Callable[[str], None],
) -> None:
    """Serve until SIGTERM or SIGINT. `on_ready` gets the page's address."""
    host, port = listener.getsockname()[:2]
    url = f"http://{join_address({'0.0.0.0': '127.0.0.1', '::': '::1'}.get(host, host), port)}"
    with ExitStack() as stack:
        caller = stack.enter_context(closing(open_caller(library.settings)))
        jobs = [job for role in roles for job in JOBS_OF_ROLE[role]]
        stack.enter_context(running(library, jobs, serving=True))

        # These take a second to import, during which the workers are already busy.
        import uvicorn

        from picmesh_gateway.http.app import create_app
        from picmesh_gateway.search.searcher import Searcher

        searcher = Searcher(library, caller)
        app = create_app(library, caller, searcher, api="api" in roles)
        if "api" in roles:
            threading.Thread(target=searcher.warm_up, daemon=True).start()
            stack.enter_context(advertised(library.settings.library, url))
            if library.settings.nats_url:
                from picmesh_gateway.ingest.intake import listening

                stack.enter_context(listening(library))
        on_ready(url)
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        uvicorn.Server(config).run([listener])
