"""The pipeline that picmesh's speed is compared with: the usual recipe, run with our model.

    python -m benchmarks.reference FOLDER

Pillow decodes each picture in full and resizes it, and ONNX Runtime encodes it in fp32. Nothing
else is analysed or stored. One single-threaded call runs on each core, so that no core waits for
another; both libraries release the interpreter's lock.
"""

import argparse
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image
from platformdirs import user_cache_path

from picmesh.plugin import Context
from picmesh_services.embedder.encoders import ImageEncoder, prepare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    suffixes = Image.registered_extensions()
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in suffixes)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    graphs = prepare(
        "exact", Context(user_cache_path("picmesh"), None, 1, frozenset(), lambda _: None)
    )

    launched = time.perf_counter()
    encoder = ImageEncoder(graphs, threads=1)
    encoder(Image.new("RGB", (1, 1)))  # The first call allocates the runtime's buffers.

    def encode(path: Path) -> None:
        with Image.open(path) as picture:
            encoder(picture)

    started = time.perf_counter()
    with ThreadPoolExecutor(cores) as pool:
        pictures = len(list(pool.map(encode, files)))
    seconds = time.perf_counter() - started
    print(
        json.dumps(
            {"pictures": pictures, "seconds": seconds, "startup_seconds": started - launched}
        )
    )


if __name__ == "__main__":
    main()
