"""The real command, run as the processes of one mesh."""

import subprocess
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from benchmarks.harness import PICMESH
from benchmarks.rig.clients import Api, Bus
from benchmarks.rig.probes import PROBES, install_plugins
from benchmarks.rig.processes import LOOPBACK, Process, clean_environment, free_port
from benchmarks.rig.servers import Nats


class Gateway(Process):
    def __init__(self, arguments: list[str], log: Path, environment: dict[str, str]) -> None:
        port = free_port()
        self.api = Api(f"http://{LOOPBACK}:{port}", environment.get("PICMESH_WRITE_TOKEN"))
        super().__init__([*PICMESH, *arguments, "--port", str(port)], log, environment)

    def ready(self) -> Api:
        self.expect(self.api.ready, "the gateway was ready")
        return self.api

    def __exit__(self, *_: object) -> None:
        self.api.close()
        self.kill()


class Cluster(ExitStack):
    """Whatever it starts has its `variables` and a log in `folder`, and ends with the block."""

    def __init__(self, folder: Path, services: str, **variables: str) -> None:
        super().__init__()
        self.folder = folder
        self.variables = {
            "PICMESH_LIBRARY": str(folder / "library"),
            "PICMESH_SERVICES": services,
            "PYTHONPATH": install_plugins(folder / "plugins", **PROBES),
            **variables,
        }
        self._numbers = count(1)

    def nats(self, *options: str) -> Nats:
        server = self.enter_context(Nats(self.folder, *options))
        self.variables["PICMESH_NATS_URL"] = server.url
        return server

    @property
    def bus(self) -> Bus:
        return Bus(self.variables["PICMESH_NATS_URL"])

    def service(self, name: str, *options: str, **variables: str) -> Process:
        command = [*PICMESH, "service", name, *options]
        return self.enter_context(Process(command, self.log(name), self.variables | variables))

    def gateway(self, *options: str, command: str = "gateway", **variables: str) -> Gateway:
        return self.enter_context(
            Gateway([command, *options], self.log(command), self.variables | variables)
        )

    def run(self, *arguments: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
        environment = clean_environment() | self.variables | variables
        return subprocess.run(
            [*PICMESH, *arguments], env=environment, capture_output=True, text=True, check=False
        )

    def log(self, name: str) -> Path:
        return self.folder / f"{next(self._numbers)}-{name}.log"
