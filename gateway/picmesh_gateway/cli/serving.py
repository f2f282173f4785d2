"""`demo`, `serve`, `service` and `gateway`: the commands that run until they are stopped."""

import logging
import os
import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from picmesh.errors import BadInput
from picmesh_gateway.cli.options import HostOption, LibraryOption, PortOption, pairs
from picmesh_gateway.cli.terminal import note, start_logging

if TYPE_CHECKING:
    from picmesh_gateway.library import Library

LOOPBACK, PORT, NATS_PORT = "127.0.0.1", 8377, 4222

PathsArgument = Annotated[
    list[str] | None,
    typer.Argument(help="Folders or s3:// prefixes to add. Those added earlier are watched too."),
]
MeshOption = Annotated[bool, typer.Option("--mesh", help="Run each service as a process on NATS.")]
BrowserOption = Annotated[
    bool, typer.Option("--browser/--no-browser", help="Open the page, when run from a desktop.")
]


def demo(
    port: PortOption = PORT,
    mesh: MeshOption = False,
    browser: BrowserOption = True,
    library: LibraryOption = None,
) -> None:
    """Serve a few sample pictures with captions, in a library of their own."""
    from platformdirs import user_data_path

    from picmesh_gateway.demo import fill

    folder = library or Path(
        os.environ.get("PICMESH_LIBRARY") or user_data_path("picmesh") / "demo"
    )
    note(f"To search it from a terminal: picmesh search a cat --library {shlex.quote(str(folder))}")
    _run(folder, LOOPBACK, port, fill, replicas={} if mesh else None, browser=browser)


def serve(
    paths: PathsArgument = None,
    host: HostOption = LOOPBACK,
    port: PortOption = PORT,
    mesh: MeshOption = False,
    replicas: Annotated[
        list[str] | None,
        typer.Option(metavar="SERVICE=N", help="How many processes of a service --mesh runs."),
    ] = None,
    browser: BrowserOption = True,
    library: LibraryOption = None,
) -> None:
    """Serve the page and the API, while indexing and watching the folders."""
    counts = pairs("--replicas", replicas)
    if counts and not (mesh and all(count.isdecimal() for count in counts.values())):
        raise BadInput("--replicas takes SERVICE=NUMBER, and goes with --mesh.")
    wanted = {name: int(count) for name, count in counts.items()} if mesh else None
    _run(library, host, port, _registering(paths), replicas=wanted, browser=browser)


def gateway(
    paths: PathsArgument = None,
    role: Annotated[
        list[str] | None, typer.Option(help="api, combiner or indexer; repeatable. Default: all.")
    ] = None,
    host: HostOption = LOOPBACK,
    port: PortOption = PORT,
    library: LibraryOption = None,
) -> None:
    """Run a gateway of the mesh at PICMESH_NATS_URL."""
    from picmesh.mesh.bus import nats_url
    from picmesh.settings import load_settings
    from picmesh_gateway.server import JOBS_OF_ROLE

    nats_url(load_settings(library))
    if unknown := set(role or ()) - JOBS_OF_ROLE.keys():
        raise BadInput(f"There is no role {unknown.pop()}. Choose from: {', '.join(JOBS_OF_ROLE)}.")
    _run(library, host, port, _registering(paths), roles=role)


def service(
    name: Annotated[str, typer.Argument(help="An installed service, such as embedder.")],
    host: HostOption = LOOPBACK,
    port: PortOption = 0,
    advertise: Annotated[
        str | None, typer.Option(metavar="HOST", help="Where gateways reach this replica.")
    ] = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Log every task, and not only failures.")
    ] = False,
    library: LibraryOption = None,
) -> None:
    """Run one replica of a service, in the mesh at PICMESH_NATS_URL."""
    from picmesh.mesh.replica import run_replica
    from picmesh.settings import load_settings

    start_logging()
    if verbose:
        logging.getLogger("picmesh.mesh").setLevel(logging.DEBUG)
    run_replica(name, load_settings(library), host, port, advertise)


def _registering(paths: list[str] | None) -> Callable[["Library"], None]:
    from picmesh.locations import locate
    from picmesh_gateway.ingest.scanning import register

    def register_all(library: "Library") -> None:
        for path in paths or ():
            register(library, locate(path))

    return register_all


def _run(
    folder: Path | None,
    host: str,
    port: int,
    prepare: Callable[["Library"], None],
    *,
    roles: list[str] | None = None,
    replicas: dict[str, int] | None = None,
    browser: bool = False,
) -> None:
    """With `replicas`, even an empty one, a whole mesh runs beside the gateway."""
    from picmesh.settings import load_settings
    from picmesh_gateway.library import Library
    from picmesh_gateway.server import JOBS_OF_ROLE, listen, run_gateway
    from picmesh_gateway.supervisor import supervised_mesh

    start_logging()
    # uvicorn raises the signal again once it has stopped, and there is still more to shut down.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    settings = load_settings(folder)
    with ExitStack() as stack:
        listener = stack.enter_context(listen(settings, host, port))
        with Library(settings) as library:
            prepare(library)
        if replicas is not None:
            mesh = supervised_mesh(settings, replicas, NATS_PORT if port else 0)
            settings = stack.enter_context(mesh)
        library = stack.enter_context(Library(settings))

        def on_ready(url: str) -> None:
            note(f"Serving {url}  (Ctrl-C stops it)")
            if not roles:
                threading.Thread(target=_follow_progress, args=(library,), daemon=True).start()
            if browser:
                _open_browser(url)

        run_gateway(library, listener, roles or JOBS_OF_ROLE, on_ready)


def _follow_progress(library: "Library") -> None:
    from picmesh.errors import Unavailable
    from picmesh_gateway.cli.progress import Meter
    from picmesh_gateway.cli.waiting import Backlog

    while True:
        with suppress(Unavailable):
            if not (finished := Backlog(library, meter := Meter()))():
                with meter:
                    while not finished():
                        time.sleep(0.5)
        time.sleep(2)


def _open_browser(url: str) -> None:
    import webbrowser

    # Without a display, `webbrowser` would start a text browser in this very terminal.
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if has_display and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
