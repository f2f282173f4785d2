"""Indexing end to end, in turn with the reference pipeline. Run it on an idle machine."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import PICMESH, Bench, arguments
from benchmarks.latency import memory

SELECTIONS = {"decoder and embedder": ["decoder", "embedder"], "every service": []}


def multiply(source: Path, folder: Path, count: int) -> Path:
    """Byte-distinct JPEG files: identical ones would be analysed only once."""
    folder.mkdir()
    for number, path in enumerate(islice(cycle(sorted(source.iterdir())), count)):
        (folder / f"{number:05}.jpg").write_bytes(path.read_bytes() + str(number).encode())
    return folder


def timed(bench: Bench, *command: str | Path) -> tuple[float, float, Any]:
    """A command's seconds, the peak of its processes' summed PSS in MB, and its JSON."""
    started, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile() as out:
        process = psutil.Popen([*PICMESH, *command, "--json"], env=bench.environment, stdout=out)
        while True:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, memory(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(1)
                break
        seconds = time.perf_counter() - started
        out.seek(0)
        return seconds, peak, json.load(out)


def race(data: Path, scratch: Path, name: str, count: int, selections: Sequence[str]) -> None:
    pictures = multiply(data / name / "images", scratch / name, count)
    single = multiply(data / name / "images", scratch / f"one of {name}", 1)
    command = [sys.executable, "-m", "benchmarks.reference", "--index", str(pictures)]
    reference = json.loads(subprocess.check_output(command))
    pace = reference["pictures"] / reference["seconds"]
    print(f"{name}, {count} pictures. Reference: {pace:.2f}/s after start-up")
    for label in selections:
        # Start-up is what one picture takes. The first of the two runs fills the caches.
        benches = [Bench(scratch / f"{name} {label} {n}", SELECTIONS[label]) for n in range(3)]
        *_, (start_up, _, _) = (timed(bench, "index", single) for bench in benches[:2])
        seconds, peak, status = timed(benches[2], "index", pictures)
        if (status["images"], status["failed"]) != (count, 0):
            sys.exit(f"The run was not complete: {status}")
        rate = (count - 1) / (seconds - start_up)
        print(
            f"  {label}: {rate:.2f}/s = {rate / pace:.2f}x; start-up {start_up:.1f} s, with which "
            f"{(reference['seconds'] + reference['startup_seconds']) / seconds:.2f}x; "
            f"{peak:.0f} MB"
        )
        costs = {
            n: 1e3 * s["seconds"] / s["results"]
            for n, s in status["services"].items()
            if s["results"]
        }
        print("    ms a picture: " + ", ".join(f"{n} {cost:.1f}" for n, cost in costs.items()))


def help_time() -> None:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run([*PICMESH, "--help"], check=True, capture_output=True)
        return time.perf_counter() - started

    print(f"picmesh --help: {statistics.median(once() for _ in range(9)):.2f} s")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--parts", nargs="+", default=["camera", "objects", "help"])
    parser.add_argument("--with", dest="selections", nargs="+", default=list(SELECTIONS))
    parser.add_argument("--pictures", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.parts:
            if part == "help":
                help_time()
            else:
                race(options.data, Path(scratch), part, options.pictures, options.selections)


if __name__ == "__main__":
    main()
