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
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress

from pydantic import SecretStr

from picmesh.discovery import enabled_services
from picmesh.errors import BadInput, Unavailable
from picmesh.settings import Settings

log = logging.getLogger(__name__)

NATS_PORT = 4222
DRAIN_SECONDS = 20


class Child(threading.Thread):
    """A process that is started again whenever it ends."""

    def __init__(self, name: str, command: list[str], environment: Mapping[str, str]) -> None:
        super().__init__(name=name, daemon=True)
        self._command = [sys.executable, "-m", "picmesh_gateway.tether", *command]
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
def supervised_mesh(settings: Settings, replicas: Mapping[str, int]) -> Iterator[Settings]:
    """Run the mesh meanwhile, and give the settings that join it."""
    names = enabled_services(settings)
    if unknown := replicas.keys() - names:
        raise BadInput(
            f"--replicas names {', '.join(unknown)}; the services are {', '.join(names)}."
        )
    with ExitStack() as stack:
        if settings.nats_url is None:
            url = stack.enter_context(_nats_server(settings))
            settings = settings.model_copy(update={"nats_url": SecretStr(url)})
        assert settings.nats_url
        environment = {
            "PICMESH_LIBRARY": str(settings.library),
            "PICMESH_NATS_URL": settings.nats_url.get_secret_value(),
        }
        command = [sys.executable, "-m", "picmesh_gateway", "service"]
        children = [
            Child(name, [*command, name], environment)
            for name in names
            for _ in range(replicas.get(name, 1))
        ]
        stack.enter_context(_running(children))
        yield settings


@contextmanager
def _nats_server(settings: Settings) -> Iterator[str]:
    # Debian puts it in /usr/sbin, which ordinary users' PATH leaves out.
    program = shutil.which("nats-server") or shutil.which("nats-server", path="/usr/sbin")
    if program is None:
        raise Unavailable(
            "--mesh needs nats-server. Install it (`apt install nats-server`, `brew install "
            "nats-server`, or from https://nats.io/download), or set PICMESH_NATS_URL to join one."
        )
    folder = settings.library / "nats"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    port = _free_port()
    configuration: dict[str, object] = {
        "listen": f"127.0.0.1:{port}",
        "jetstream": {"store_dir": str(folder)},
        "log_file": str(folder / "nats.log"),
    }
    if settings.mesh_secret:
        configuration["authorization"] = {"token": settings.mesh_secret.get_secret_value()}
    (folder / "nats.conf").write_text(json.dumps(configuration, ensure_ascii=False), "utf-8")
    with _running([Child("nats-server", [program, "--config", str(folder / "nats.conf")], {})]):
        _await_port(port, f"nats-server did not start. See {folder / 'nats.log'}.")
        log.info("NATS is at nats://127.0.0.1:%d", port)
        yield f"nats://127.0.0.1:{port}"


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


def _free_port() -> int:
    try:
        probe = socket.create_server(("127.0.0.1", NATS_PORT))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return int(probe.getsockname()[1])


def _await_port(port: int, failure: str) -> None:
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise Unavailable(failure)
