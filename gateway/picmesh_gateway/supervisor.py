"""`serve --mesh`: a whole mesh on one machine, with a process for NATS and for each replica."""

import json
import logging
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from pydantic import SecretStr

from picmesh.discovery import describe_enabled
from picmesh.errors import BadInput, Unavailable
from picmesh.settings import Settings
from picmesh_gateway.catalog.locks import Held, file_lock

log = logging.getLogger(__name__)

LOOPBACK = "127.0.0.1"
SYSTEM_PROGRAMS = "/usr/sbin"  # where Debian puts nats-server, outside ordinary users' PATH
START_SECONDS = 30
DRAIN_SECONDS = 20


class Child(threading.Thread):
    """A process that is started again whenever it ends."""

    def __init__(self, name: str, command: list[str], environment: Mapping[str, str]) -> None:
        super().__init__(name=name, daemon=True)
        self._command = [sys.executable, "-m", "picmesh_gateway.tether", str(os.getpid()), *command]
        self._environment = {**os.environ, **environment}
        self.stopping = threading.Event()

    def run(self) -> None:
        pause = 0.0
        while not self.stopping.wait(pause):
            began = time.monotonic()
            # Detached, so that Ctrl-C reaches only the gateway, which then ends all in order.
            process = subprocess.Popen(
                self._command, env=self._environment, stdout=sys.stderr, start_new_session=True
            )
            while process.poll() is None and not self.stopping.wait(0.1):
                pass
            if process.returncode is not None:
                log.warning(
                    "%s ended with status %d, and starts again", self.name, process.returncode
                )
                pause = min(2 * pause + 0.2, 10) if time.monotonic() - began < 3 else 0
                continue
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(DRAIN_SECONDS)
            process.kill()
            process.wait()


@contextmanager
def supervised_mesh(
    settings: Settings, replicas: Mapping[str, int], nats_port: int
) -> Iterator[Settings]:
    """Run the mesh meanwhile, and give the settings that join it.

    A server of its own takes `nats_port`, or any free port if that one is 0 or in use.
    """
    described = describe_enabled(settings)
    if unknown := replicas.keys() - described:
        raise BadInput(
            f"--replicas names {', '.join(unknown)}; the services are {', '.join(described)}."
        )
    with ExitStack() as stack:
        if settings.nats_url is None:
            url = stack.enter_context(_nats_server(settings, _free_port(nats_port)))
            settings = settings.model_copy(update={"nats_url": SecretStr(url)})
        assert settings.nats_url
        environment = {
            "PICMESH_LIBRARY": str(settings.library),
            "PICMESH_NATS_URL": settings.nats_url.get_secret_value(),
        }
        command = [sys.executable, "-m", "picmesh_gateway", "service"]
        children = [
            Child(name, [*command, name], environment)
            for name, description in described.items()
            if not description.lacks
            for _ in range(replicas.get(name, 1))
        ]
        stack.enter_context(_running(children))
        yield settings


@contextmanager
def _nats_server(settings: Settings, port: int) -> Iterator[str]:
    program = shutil.which("nats-server") or shutil.which("nats-server", path=SYSTEM_PROGRAMS)
    if program is None:
        raise Unavailable(
            "--mesh needs nats-server. Install it (`apt install nats-server`, `brew install "
            "nats-server`, or from https://nats.io/download), or set PICMESH_NATS_URL to join one."
        )
    folder = settings.library / "nats"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    name = f"picmesh-{uuid.uuid4().hex}"
    configuration: dict[str, object] = {
        "server_name": name,
        "listen": f"{LOOPBACK}:{port}",
        "jetstream": {"store_dir": str(folder)},
        "log_file": str(folder / "nats.log"),
    }
    if settings.mesh_secret:
        configuration["authorization"] = {"token": settings.mesh_secret.get_secret_value()}
    with ExitStack() as stack:
        try:
            stack.enter_context(file_lock(settings.library, "nats"))
        except Held:
            raise BadInput(
                f"`serve --mesh` is already running for {settings.library}. To add to that mesh, "
                "run `picmesh service` or `picmesh gateway` with its PICMESH_NATS_URL."
            ) from None
        (file := folder / "nats.conf").write_text(
            json.dumps(configuration, ensure_ascii=False), "utf-8"
        )
        stack.enter_context(_running([Child("nats-server", [program, "--config", str(file)], {})]))
        # Another library's server may have won the race for the port, and must not be joined.
        if name.encode() not in _greeting(port):
            raise Unavailable(f"nats-server did not start. See {folder / 'nats.log'}.")
        log.info("NATS is at %s", url := f"nats://{LOOPBACK}:{port}")
        yield url


@contextmanager
def _running(children: list[Child]) -> Iterator[None]:
    for child in children:
        child.start()
    try:
        yield
    finally:
        for child in children:
            child.stopping.set()
        for child in children:
            child.join()


def _free_port(wanted: int) -> int:
    try:
        probe = socket.create_server((LOOPBACK, wanted))
    except OSError:
        probe = socket.create_server((LOOPBACK, 0))
    with probe:
        return int(probe.getsockname()[1])


def _greeting(port: int) -> bytes:
    """The first line that the server at `port` sends, once there is one."""
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((LOOPBACK, port), START_SECONDS) as link:
            return link.makefile("rb").readline()
        time.sleep(0.05)
    return b""
