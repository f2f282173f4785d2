"""Processes that can be killed and started again, and waiting for what they do."""

import os
import random
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import psutil

T = TypeVar("T")

ROOT = Path(__file__).parents[2]
LOOPBACK = "127.0.0.1"
PATIENCE_SECONDS = 240  # only ever used up by a failure, so it can suit a loaded machine

_ports = iter(random.sample(range(20_000, 32_000), 12_000))


def wait_for(look: Callable[[], T | None], what: str, patience: float = PATIENCE_SECONDS) -> T:
    """The first thing that `look` finds."""
    deadline = time.monotonic() + patience
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited in vain for {what}.")
        time.sleep(0.1)
    return found


def free_port() -> int:
    """One below the ephemeral range, where no outgoing connection takes it during a restart."""
    while True:
        with suppress(OSError), socket.create_server((LOOPBACK, port := next(_ports))):
            return port


def listens(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=5):
        return True
    return False


def program(name: str) -> str:
    """A tool from the places where scripts/install-test-tools puts them, or from PATH."""
    postgres = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    folders = [ROOT / ".tools" / "bin", *postgres, os.environ["PATH"], "/usr/sbin"]
    if found := shutil.which(name, path=os.pathsep.join(map(str, folders))):
        return found
    raise FileNotFoundError(f"{name} is not installed. Run scripts/install-test-tools.")


def clean_environment() -> dict[str, str]:
    """This process's, without anything that could name a real library, bucket or database."""
    foreign = ("PICMESH_", "AWS_", "PG", "KUBE", "COMPOSE_", "WEED_")
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(foreign) or name in ("PICMESH_MODELS", "PICMESH_CACHE")
    }
    return kept | {"AWS_EC2_METADATA_DISABLED": "true", "no_proxy": "*", "NO_PROXY": "*"}


class Process:
    """It is killed, with its children, when the `with` block ends."""

    def __init__(
        self,
        command: Sequence[str | Path],
        log: Path,
        environment: Mapping[str, str] | None = None,
        user: str | None = None,
    ) -> None:
        self._command, self._log, self._user = command, log, user
        self._environment = clean_environment() | dict(environment or {})
        self.start()

    def start(self) -> None:
        with self._log.open("ab") as log:
            self._popen = subprocess.Popen(
                self._command,
                env=self._environment,
                cwd="/",
                user=self._user,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    @property
    def pid(self) -> int:
        return self._popen.pid

    @property
    def running(self) -> bool:
        return self._popen.poll() is None

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    def expect(self, look: Callable[[], T | None], what: str) -> T:
        """As `wait_for`, but it gives up at once if the process ends."""

        def look_while_running() -> T | None:
            was_running = self.running
            if not (found := look()) and not was_running:
                raise ChildProcessError(f"The process ended before {what}:\n{self.log[-3000:]}")
            return found

        return wait_for(look_while_running, f"{what} (see {self._log})")

    def terminate(self) -> None:
        self._popen.terminate()

    def wait(self) -> int:
        return self._popen.wait(PATIENCE_SECONDS)

    def stop(self) -> int:
        """SIGTERM. Returns its exit status."""
        self.terminate()
        return self.wait()

    def kill(self) -> None:
        if self.running:
            root = psutil.Process(self.pid)
            root.suspend()  # or a supervisor could start a child meanwhile
            for process in (*root.children(recursive=True), root):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
