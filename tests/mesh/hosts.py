"""Hosts on a network of their own, made of Linux namespaces. Nothing leads out of it.

They stand in for containers where no engine runs. A host has its own address, sees a read-only
root, and can write only to its volumes, which lie under /srv.
"""

import ctypes
import os
import shlex
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from benchmarks.harness import PICMESH
from benchmarks.rig.probes import PROBES, install_plugins
from benchmarks.rig.processes import ROOT, Process, program

HUB = "10.77.0.1"  # the test itself, and the servers that it starts meanwhile
CURRENT = Path("/proc/thread-self/ns/net")
CLONE_NEWNET = 0x40000000

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make network namespaces")


@dataclass
class Container:
    command: list[str]
    variables: dict[str, str]
    volumes: dict[str, Path] = field(default_factory=dict)
    """By where each is mounted."""
    read_only: tuple[str, ...] = ()


@contextmanager
def new_network_namespace():
    """This thread is in it meanwhile, and so is what it starts. Gives the namespace, opened."""
    libc = ctypes.CDLL(None, use_errno=True)
    with CURRENT.open() as home:
        if libc.unshare(CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), "cannot make a network namespace")
        try:
            ip("link set lo up")
            yield CURRENT.open()
        finally:
            assert libc.setns(home.fileno(), CLONE_NEWNET) == 0


def ip(arguments, *inside):
    subprocess.run([*inside, program("ip"), *arguments.split()], check=True)


class Network(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self._count = folder, 1
        self._names = folder / "hosts"
        self._names.write_text("127.0.0.1 localhost\n")
        install_plugins(folder / "plugins", **PROBES)

    def __enter__(self):
        self.enter_context(self.enter_context(new_network_namespace()))
        ip("link add hub type bridge")
        ip(f"address add {HUB}/24 dev hub")
        ip("link set hub up")
        return self

    def volume(self, name):
        (folder := self.folder / "volumes" / name).mkdir(parents=True, exist_ok=True)
        return folder

    def run(self, name, container):
        """Start it on a new host, known to the others as `name`. The process has an `address`."""
        self._count += 1
        address, link = f"10.77.0.{self._count}", f"host{self._count}"
        with new_network_namespace() as namespace:
            self.enter_context(namespace)
        path = f"/proc/{os.getpid()}/fd/{namespace.fileno()}"
        inside = ["nsenter", f"--net={path}"]
        ip(f"link add {link} master hub up type veth peer name eth0 netns {path}")
        ip(f"address add {address}/24 dev eth0", *inside)
        ip("link set eth0 up", *inside)
        with self._names.open("a") as names:
            names.write(f"{address} {name}\n")

        first, *rest = container.command
        command = [*(PICMESH if first == "picmesh" else [program(first)]), *rest]
        script = f"{self._mounts(container)}; exec {shlex.join(command)}"
        variables = {"PYTHONPATH": f"/srv/plugins:{ROOT}", "TMPDIR": "/srv/tmp"}
        process = Process(
            [*inside, "unshare", "--mount", "--propagation", "private", "sh", "-ec", script],
            self.folder / f"{link}-{name}.log",
            variables | container.variables,
        )
        process.address = address
        return self.enter_context(process)

    def _mounts(self, container):
        steps = [["mount", "-t", "tmpfs", "volumes", "/srv"]]
        for target, source in {
            "/srv/plugins": self.folder / "plugins",
            **container.volumes,
        }.items():
            # /tmp itself stays, because Python or this checkout may be there.
            place = Path("/srv/tmp" if target == "/tmp" else target)
            assert place.is_relative_to("/srv")
            steps += [
                ["mkdir", "-p", place.parent],
                ["mkdir" if source.is_dir() else "touch", place],
            ]
            options = "bind,ro" if target in container.read_only else "bind"
            steps.append(["mount", "-o", options, source, place])
        steps.append(["mount", "-o", "bind", self._names, "/etc/hosts"])
        steps.append(["mount", "-t", "tmpfs", "-o", "ro", "hidden", self.folder])
        for place in ("/srv", *filter(os.path.ismount, ["/tmp", "/"])):
            steps.append(["mount", "-o", "remount,bind,ro", place])
        return "; ".join(shlex.join(map(str, step)) for step in steps)
