"""How cost and disk grow with a library. Run it on an idle machine.

Indexing is timed on tiny pictures with the decoder alone. That leaves only the gateway's work,
which is the part that could grow. Each command's start-up is taken off.
"""

import io
import shutil
import subprocess
import tempfile
import time
from argparse import Namespace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import synthetic
from benchmarks.harness import PICMESH, Bench
from benchmarks.parts import run_parts

SIZES = (10_000, 100_000)


def seconds(bench: Bench, *command: str | Path, tries: int = 1) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(
            [*PICMESH, *command], env=bench.environment, stdout=subprocess.DEVNULL, check=True
        )
        return time.perf_counter() - started

    return min(once() for _ in range(tries))


def report(label: str, start_up: float, totals: list[float]) -> None:
    small, large = (1e3 * (total - start_up) / n for total, n in zip(totals, SIZES, strict=True))
    print(
        f"{label}: {small:.4f} and {large:.4f} ms a picture, {large / small - 1:+.0%}; "
        f"start-up {start_up:.1f} s",
        flush=True,
    )


def tiny_pictures(folder: Path, count: int) -> Path:
    """All different, in folders of a hundred."""
    random = np.random.default_rng(0)
    for number in range(count):
        blocks = Image.fromarray(random.integers(0, 256, (6, 8, 3), np.uint8))
        blocks.resize((64, 48), Image.Resampling.BICUBIC).save(content := io.BytesIO(), "JPEG")
        (path := folder / str(number // 100) / f"{number}.jpg").parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_bytes(content.getvalue())
    return folder


def indexing(_: Namespace) -> None:
    first, again = [], []
    for count in (1, *SIZES):
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch, "library"), ["decoder"])
            folder = tiny_pictures(Path(scratch, "pictures"), count)
            first.append(seconds(bench, "index", folder))
            again.append(seconds(bench, "index", folder, tries=3))
    report("index", first[0], first[1:])
    report("rescan", again[0], again[1:])


def listing(options: Namespace) -> None:
    """In synthetic libraries, which have every service's results."""
    benches = [synthetic.library_of(options, count) for count in SIZES]
    start_up = seconds(benches[0], "export", "in:nowhere", tries=3)
    report("export", start_up, [seconds(bench, "export") for bench in benches])
    start_up = seconds(Bench(options.work / "objects-all"), "duplicates", tries=3)
    report("duplicates", start_up, [seconds(bench, "duplicates", tries=3) for bench in benches])


def disk(options: Namespace) -> None:
    """Real pictures, all different, with every service."""

    def sizes(folder: Path) -> str:
        def size(pattern: str) -> float:
            files = (path for path in folder.glob(pattern) if path.is_file())
            return sum(path.stat().st_blocks * 512 for path in files) / 1e3 / len(ids)

        parts = {"previews": "blobs/**/*", "catalog": "catalog*", "index": "index/*", "all": "**/*"}
        return ", ".join(f"{name} {size(pattern):.1f}" for name, pattern in parts.items())

    bench = Bench(options.work / "disk")
    shutil.rmtree(bench.folder, ignore_errors=True)
    bench.index(options.data / "objects" / "images", options.data / "camera" / "images")
    ids = [hit["id"] for hit in bench.report("search", "copies:all", "--limit", "1000")["hits"]]
    print(f"KB a picture, of {len(ids)}: {sizes(bench.folder)}")
    captions = iter(synthetic.sentences(options))
    for edits in (5, 10):
        with bench.serving() as client:
            for _ in range(5):
                for image_id in ids:
                    changes = {"caption": next(captions)}
                    client.patch(f"/images/{image_id}", json=changes).raise_for_status()
                while client.get("/status").json()["pending"]:
                    time.sleep(0.2)
        print(f"  after {edits} edits of each: {sizes(bench.folder)}")


if __name__ == "__main__":
    run_parts(__doc__, indexing, listing, disk)
