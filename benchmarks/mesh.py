"""The mesh: what it survives, how fast it is, and how it scales. See docs/mesh.md.

speed, scale and combiner are timings, and want a quiet machine.
"""

import argparse
import hashlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from benchmarks.harness import Bench, arguments
from benchmarks.rig import chaos, servers
from benchmarks.rig.clients import Api, picture
from benchmarks.rig.cluster import Cluster
from benchmarks.rig.echo import REPLICAS, recorded
from benchmarks.rig.processes import ROOT, Process, wait_for
from picmesh.discovery import describe_enabled
from picmesh.settings import Settings
from picmesh_gateway.catalog import occurrences
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.library import Library

WARM_UP = 8  # pictures, by which every worker has loaded every service
WAIT_SECONDS = 0.1


def wang(options: argparse.Namespace) -> list[Path]:
    return sorted((options.data / "wang" / "images").iterdir())


def analysers(folder: Path) -> list[str]:
    described = describe_enabled(Settings(library=folder))
    return [name for name, each in described.items() if not (each.lacks or each.crawls)]


def survive(options: argparse.Namespace, folder: Path) -> None:
    """SIGKILL each part in turn during an ingest, and compare with a run in peace."""
    pictures = [file.read_bytes() for file in wang(options)[: options.pictures or 500]]
    names = analysers(folder)
    stormy, calm = chaos.compare(folder, names, pictures, "embedder")
    print(f"services: {', '.join(names)}")
    for blow, pending in stormy.pending_at.items():
        print(f"killed {blow}, with {pending} pictures unfinished")
    complete = [r for r in stormy.records.values() if set(r["analysis"]) == set(names)]
    committed = sum(service["results"] for service in stormy.status["services"].values())
    same = sum(record == calm.records.get(image) for image, record in stormy.records.items())
    print(f"accepted {len(stormy.accepted)}; complete {len(complete)}", end="; ")
    print(f"failed {stormy.status['failed']}")
    print(f"rows in the index {len(stormy.listed)}; distinct {len(set(stormy.listed))}")
    print(f"results committed {committed} of {len(pictures) * len(names)}")
    print(f"records as in the undisturbed run {same}", end="; ")
    print(f"outputs {len(stormy.digests & calm.digests)} of {len(calm.digests)}")


def speed(options: argparse.Namespace, folder: Path) -> None:
    """The same uploads to `serve` and to `serve --mesh`, until all are searchable."""
    pictures = [file.read_bytes() for file in wang(options)[: WARM_UP + (options.pictures or 200)]]
    rates = {}
    for name, flags in (("local", []), ("mesh", ["--mesh"])):
        (folder / name).mkdir()
        with Cluster(folder / name, ",".join(analysers(folder))) as cluster:
            api = cluster.gateway(*flags, "--no-browser", command="serve").ready()
            _ingest(api, pictures[:WARM_UP])
            rates[name] = (len(pictures) - WARM_UP) / _ingest(api, pictures[WARM_UP:])
        print(f"{name}: {rates[name]:.2f} pictures/s")
    print(f"mesh / local: {rates['mesh'] / rates['local']:.0%}")


def _ingest(api: Api, pictures: list[bytes]) -> float:
    started = time.monotonic()
    for content in pictures:
        api.upload(content, caption="A photograph from a stock collection")
    while (status := api.read("/status"))["pending"]:
        time.sleep(0.25)
    if status["failed"]:
        raise RuntimeError(status["failures"][0])
    return time.monotonic() - started


def scale(options: argparse.Namespace, folder: Path) -> None:
    """One backlog of a service that only waits, worked off by one replica and by eight."""
    count, gate, rates = options.pictures or 400, folder / "gate", {}
    waiting = {"PICMESH_WAITER_SECONDS": str(WAIT_SECONDS), "PICMESH_WAITER_TASK_GATE": str(gate)}
    with Cluster(folder, "decoder,waiter", **waiting) as cluster:
        cluster.nats()
        cluster.service("decoder")
        api = cluster.gateway().ready()
        for number in range(count):
            api.upload(picture(number))
        for replicas in (1, 8):
            gate.touch()
            # As a new version, they have the whole library to do again.
            own = {"PICMESH_WORKERS": "1", "PICMESH_WAITER_EDITION": str(replicas)}
            running = [cluster.service("waiter", **own) for _ in range(replicas)]
            api.await_service("waiter", replicas=replicas, version=str(replicas), backlog=count)
            started = time.monotonic()
            gate.unlink()
            api.await_service("waiter", backlog=0)
            rates[replicas] = count / (time.monotonic() - started)
            print(f"{replicas} of them: {rates[replicas]:.1f} pictures/s")
            for replica in running:
                replica.stop()
    print(f"eight / one: {rates[8] / rates[1]:.2f}x")


def combiner(options: argparse.Namespace, folder: Path) -> None:
    """One combiner, against stand-ins that answer at once with the real services' outputs."""
    sample = Bench(options.work / "mesh-sample").index(*wang(options)[:WARM_UP]).folder
    count = options.pictures or 2000
    with servers.postgres() as database:
        for name, url in (("SQLite", ""), ("PostgreSQL", database.new_database())):
            (folder / name).mkdir()
            with Cluster(folder / name, "", PICMESH_CATALOG_URL=url) as cluster:
                results, seconds, cpu = _flood(cluster, sample, count)
            print(f"{name}: {count / seconds:.0f} pictures/s, of {results} results each", end="; ")
            print(f"{count / cpu:.0f} for each second of the combiner's own CPU time")


def _flood(cluster: Cluster, sample: Path, count: int) -> tuple[int, float, float]:
    names = [description.name for description, _ in recorded(sample)]
    url = cluster.nats().url
    echo = [sys.executable, "-m", "benchmarks.rig.echo", url, str(sample)]
    cluster.enter_context(Process(echo, cluster.log("echo"), {"PYTHONPATH": str(ROOT)}))
    gateway = cluster.gateway("--role", "combiner", PICMESH_SERVICES=",".join(names))
    for name in names:
        gateway.ready().await_service(name, replicas=REPLICAS)

    def finished() -> bool:
        time.sleep(0.15)
        services = gateway.api.read("/status")["services"]
        return all(services[name]["results"] == count for name in names)

    sizes = {hashlib.sha256(b"%d" % number).hexdigest(): 1 for number in range(count)}
    found = [Occurrence(f"upload:{i}", file_id=i, original=f"blob:{i}") for i in sizes]
    settings = Settings(
        library=cluster.folder / "library",
        catalog_url=cluster.variables["PICMESH_CATALOG_URL"] or None,
    )
    with Library(settings) as library, library.catalog.write() as connection:
        occurrences.save(connection, found, sizes)
    process = psutil.Process(gateway.pid)
    started, cpu = time.monotonic(), sum(process.cpu_times()[:2])
    wait_for(finished, "the results")
    return len(names), time.monotonic() - started, sum(process.cpu_times()[:2]) - cpu


def _tests(*selection: str) -> Callable[[argparse.Namespace, Path], None]:
    """What is either so or not is shown by a test."""

    def run(_options: argparse.Namespace, folder: Path) -> None:
        pytest = [sys.executable, "-m", "pytest", "-v", "--no-header", f"--basetemp={folder}"]
        subprocess.run([*pytest, *selection], cwd=ROOT, check=True)

    return run


PARTS = {
    "speed": speed,
    "scale": scale,
    "combiner": combiner,
    "chaos": survive,
    "poison": _tests("tests/mesh/test_faults.py", "-k", "kills_its_worker"),
    "hosts": _tests("tests/mesh/test_hosts.py", "-k", "two_gateways or without"),
    "schemathesis": _tests("tests/mesh/test_schemathesis.py"),
}


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    parser.add_argument("--pictures", type=int, help="how many, in place of each part's own number")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()}")
    for name in options.parts or PARTS:
        print(f"\n## {name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="picmesh-") as folder:
            PARTS[name](options, Path(folder))


if __name__ == "__main__":
    main()
