"""Check the decoder on real files, and measure its speed and its memory.

python -m benchmarks.formats DATA check SHEETS    every refusal in `formats`, and contact sheets
python -m benchmarks.formats DATA speed           CPU time for `camera`, `objects` and `captions`
python -m benchmarks.formats DATA memory          peak memory for huge pictures that it makes
"""

import argparse
import io
import multiprocessing
import os
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from PIL import Image

from benchmarks.sheets import COLUMNS, ROWS, contact_sheet
from benchmarks.timing import timed
from picmesh.errors import BadInput
from picmesh.metadata.signatures import HEAD_BYTES
from picmesh.plugin import Context
from picmesh.v1.service_pb2 import Original, Output, Task
from picmesh_gateway.ingest import recognition, sidecars
from picmesh_services.decoder.plugin import DecoderPlugin

T = TypeVar("T")

DECODER = DecoderPlugin().load(Context.bare("analyze"))
SCAN, STRIP = (20_000, 15_000), (800, 36_000)
# Name, size, bands, bits, and options for libvips's saver.
HUGE: list[tuple[str, tuple[int, int], int, int, dict[str, Any]]] = [
    ("scan.jpg", SCAN, 3, 8, {}),
    ("scan-progressive.jpg", SCAN, 3, 8, {"interlace": True}),
    ("scan.png", SCAN, 3, 8, {"compression": 1}),
    ("scan-16-bit-grey.png", SCAN, 1, 16, {"compression": 1}),
    ("scan-alpha.png", SCAN, 4, 8, {"compression": 1}),
    ("scan.tif", SCAN, 3, 8, {}),
    ("scan-16-bit.tif", SCAN, 3, 16, {"compression": "deflate", "level": 1}),
    ("scan-tiled.tif", SCAN, 3, 8, {"compression": "jpeg", "tile": True}),
    ("scan-one-strip.tif", SCAN, 1, 16, {"compression": "deflate", "tile_height": SCAN[1]}),
    ("scan-interlaced.png", SCAN, 3, 8, {"compression": 1, "interlace": True}),
    ("strip.jpg", STRIP, 3, 8, {}),
    ("strip.png", STRIP, 4, 8, {"compression": 1}),
]


def decode(path: Path) -> Output:
    return DECODER.analyze(Task(original=Original(path=os.fsencode(path))))


def check(folder: Path, sheets: Path) -> None:
    previews: list[tuple[str, bytes]] = []
    counts = Counter[str]()
    for path, beside in pictures_and_sidecars(folder):
        try:
            picture = decode(path).picture
            for sidecar in beside:
                counts["texts from sidecars"] += len(
                    sidecars.read_sidecar(sidecar.name, sidecar.read_bytes())
                )
        except BadInput as error:
            counts["refused"] += 1
            print(f"{path.relative_to(folder)}: {error}")
        else:
            counts.update({"decoded": 1, "sidecars": len(beside)})
            previews.append((path.name, picture.preview))
    print(", ".join(f"{count} {what}" for what, count in counts.items()))
    sheets.mkdir(parents=True, exist_ok=True)
    for number, start in enumerate(range(0, len(previews), COLUMNS * ROWS), 1):
        contact_sheet(previews[start : start + COLUMNS * ROWS]).save(sheets / f"{number}.png")


def pictures_and_sidecars(top: Path) -> Iterator[tuple[Path, list[Path]]]:
    for folder, _, names in sorted(os.walk(top)):
        pictures = [name for name in sorted(names) if is_picture(Path(folder, name))]
        for name, beside in sidecars.pair_sidecars(pictures, names).items():
            yield Path(folder, name), [Path(folder, sidecar) for sidecar in beside]


def is_picture(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    return recognition.named_as_picture(path.name) or recognition.looks_like_picture(head)


def speed(data: Path) -> None:
    print("| Set | Decoder, ms | Pillow's full decode alone, ms | Preview, KB |")
    print("| --- | --- | --- | --- |")
    for name in ("camera", "objects", "captions"):
        paths = sorted((data / name).rglob("*.jpg"))[:80]
        ours = cpu_milliseconds(decode, paths)
        full = cpu_milliseconds(lambda path: Image.open(path).convert("RGB"), paths)
        size = statistics.mean(len(decode(path).picture.preview) for path in paths) / 1000
        print(f"| `{name}` | {ours:.1f} | {full:.1f} | {size:.0f} |")


def cpu_milliseconds(work: Callable[[Path], object], paths: list[Path]) -> float:
    """For one file, in the median of three rounds."""
    return statistics.median(timed(work, paths)[1] for _ in range(3))


def memory(only: list[str]) -> None:
    print("| File | Peak memory, MB | CPU, s | Preview |\n| --- | --- | --- | --- |")
    for name, *recipe in HUGE:
        if not only or name in only:
            with tempfile.TemporaryDirectory() as folder:
                in_new_process(make_huge, Path(folder, name), *recipe)
                print(f"| {name} | {in_new_process(measure, Path(folder, name))} |", flush=True)


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def make_huge(
    path: Path, size: tuple[int, int], bands: int, bits: int, options: dict[str, Any]
) -> None:
    import pyvips

    pyvips.concurrency_set(1)
    tile = pyvips.Image.zone(500, 500).linear(2 ** (bits - 1), 2 ** (bits - 1))
    tile = tile.cast("uchar" if bits == 8 else "ushort")
    tile = (tile.bandjoin([tile.flipver()] * (bands - 1)) if bands > 1 else tile).copy_memory()
    kind = {(8, True): "b-w", (8, False): "srgb", (16, True): "grey16", (16, False): "rgb16"}
    image = tile.embed(0, 0, *size, extend="repeat").copy(interpretation=kind[bits, bands == 1])
    image.write_to_file(str(path), **options)


def measure(path: Path) -> str:
    start = time.process_time()
    try:
        preview = "{} x {}".format(*Image.open(io.BytesIO(decode(path).picture.preview)).size)
    except BadInput as error:
        preview = str(error)
    # Linux's high-water mark. Unlike `ru_maxrss`, it is not inherited from the parent.
    peak = Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]
    return f"{int(peak) * 1024 / 1e6:.0f} | {time.process_time() - start:.1f} | {preview}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="the folder of evaluation data")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("check").add_argument("sheets", type=Path)
    commands.add_parser("speed")
    commands.add_parser("memory").add_argument("only", nargs="*", help="names of files to make")
    arguments = parser.parse_args()
    match arguments.command:
        case "check":
            check(arguments.data / "formats", arguments.sheets)
        case "speed":
            speed(arguments.data)
        case "memory":
            memory(arguments.only)


if __name__ == "__main__":
    main()
