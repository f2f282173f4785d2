"""The pipeline that picmesh's speed is compared with: the usual recipe, run with our model.

Indexing: Pillow decodes each picture in full and resizes it, and ONNX Runtime encodes it in fp32.
Nothing else is analysed or stored. One single-threaded call runs on each core, so that no core
waits for another; both libraries release the interpreter's lock.

A query: the text is encoded in fp32, and numpy scores every vector, each on every core.
"""

import argparse
import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from picmesh.plugin import Context
from picmesh.settings import usable_cores
from picmesh_services.embedder.encoders import ImageEncoder, TextEncoder, prepare
from picmesh_services.embedder.model import WIDTH


def indexing(graphs: Path, folder: Path) -> dict[str, float]:
    suffixes = Image.registered_extensions()
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    launched = time.perf_counter()
    encoder = ImageEncoder(graphs, threads=1)
    encoder(Image.new("RGB", (1, 1)))  # The first call allocates the runtime's buffers.

    def encode(path: Path) -> None:
        with Image.open(path) as picture:
            encoder(picture)

    started = time.perf_counter()
    with ThreadPoolExecutor(usable_cores()) as pool:
        pictures = len(list(pool.map(encode, files)))
    seconds = time.perf_counter() - started
    return {"pictures": pictures, "seconds": seconds, "startup_seconds": started - launched}


def querying(graphs: Path, count: int) -> dict[str, float]:
    """Neither step's time depends on what the text or the vectors say."""
    encoder = TextEncoder(graphs, usable_cores())
    vectors = np.random.default_rng(0).random((count, WIDTH), np.float32)
    steps = []
    for number in range(30):
        time.sleep(0.2)  # or the threads of one step would still be spinning during the other
        started = time.perf_counter()
        aim = encoder(f"a dog on beach number {number}")
        encoded = time.perf_counter()
        np.argpartition(vectors @ aim, -20)
        steps.append((encoded - started, time.perf_counter() - encoded))
    columns = (*zip(*steps, strict=True), map(sum, steps))
    medians = (round(1e3 * statistics.median(column), 1) for column in columns)
    return dict(zip(("encoding_ms", "scan_ms", "median_ms"), medians, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--index", type=Path, metavar="FOLDER")
    job.add_argument("--query-among", type=int, metavar="VECTORS")
    given = parser.parse_args()
    graphs = prepare("exact", Context.bare())
    figures = indexing(graphs, given.index) if given.index else querying(graphs, given.query_among)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
