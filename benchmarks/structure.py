"""Scores the structure-analyzer, and repeats Table 1 of Iqbal and Aggarwal's paper.

python -m benchmarks.structure DATA [--sheets FOLDER]
"""

import argparse
import io
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.harness import Bench, arguments, embedded, read_rows
from benchmarks.sheets import COLUMNS, ROWS, contact_sheet
from benchmarks.timing import timed
from picmesh.v1.service_pb2 import Output, Task, Vector
from picmesh_gateway.catalog.records import Record
from picmesh_services.structure_analyzer.classifiers import Features, PaperClassifiers
from picmesh_services.structure_analyzer.levels import BROAD, HIGH, LEVELS, STRICT, integrated
from picmesh_services.structure_analyzer.service import StructureAnalyzer

NAME = "structure-analyzer"
LEVEL_OF = {"buildings": "high", "street": "high", "building": "high", "bus": "some"}
TABLE_1 = {
    "geometry": "80.0 / 83.7",
    "picture_texture": "33.3 / 55.6",
    "region_texture": "51.1 / 50.0",
    "strict, picture_texture": "26.7 / 92.3",
    "broad, picture_texture": "86.7 / 69.6",
    "strict, region_texture": "40.0 / 85.7",
    "broad, region_texture": "91.1 / 60.3",
}
Records = dict[str, Record]
Levels = dict[str, str]


def recall_precision(found: Iterable[str], truth: Levels) -> str:
    """Of the pictures in `truth`, for those whose level is high."""
    wanted, got = {file for file in truth if truth[file] == HIGH}, truth.keys() & found
    right = len(wanted & got)
    shares = f"{100 * right / len(wanted):.1f} / {100 * right / max(1, len(got)):.1f}"
    return f"{shares} ({len(wanted - got)} missed, {len(got - wanted)} false)"


def having(records: Records, *values: str) -> list[str]:
    tags = {file: record.results[NAME].output.tags for file, record in records.items()}
    return sorted(file for file in tags if any(tag.value in values for tag in tags[file]))


def analysed(options: argparse.Namespace, name: str, method: str) -> Records:
    root, setting = options.data / name, {"PICMESH_STRUCTURE_ANALYZER_METHOD": method}
    if method == "paper":
        bench = Bench(options.work / f"{name}-structure-paper", ["decoder", NAME], setting)
    else:
        bench = Bench(options.work / "structure-run", ["decoder", "embedder", NAME], setting)
        bench.copied_from(embedded(options, name))
    return bench.index(root / "images").records(root)


def table_1(records: Records, train: Levels, test: Levels) -> None:
    """As in the paper, the classifiers are trained on pictures of the same set."""
    features = {f: Features.unpack(r.results[NAME].output.details) for f, r in records.items()}
    paper = PaperClassifiers.train([features[file] for file in train], [*train.values()])
    found: dict[str, list[str]] = {row: [] for row in TABLE_1}
    for file in test:
        votes = paper.votes(features[file])
        rows = [module for module in votes if votes[module] == HIGH]
        for texture in ("picture_texture", "region_texture"):
            rows += [f"{how}, {texture}" for how in integrated(votes["geometry"], votes[texture])]
        for row in rows:
            found[row].append(file)
    for row, published in TABLE_1.items():
        print(f"    {row}: {recall_precision(found[row], test)}; paper {published}")


def on_structure(options: argparse.Namespace) -> None:
    rows = read_rows(options.data / "structure/labels.csv")
    train, test = (
        {row["file"]: LEVEL_OF.get(row["scene"], "none") for row in rows if row["split"] == split}
        for split in ("train", "test")
    )
    records = analysed(options, "structure", "vector")
    print("structure: recall / precision for man-made")
    print(
        "  high or some, both splits:",
        recall_precision(having(records, HIGH, "some"), train | test),
    )
    for values in ((HIGH, "some"), (HIGH,), (STRICT,), (BROAD,)):
        print(f"  {' or '.join(values)}, test:", recall_precision(having(records, *values), test))
    write_sheets(options, "structure", records)
    records = analysed(options, "structure", "paper")
    print("  the paper's method as shipped, high or some, test:")
    print("   ", recall_precision(having(records, HIGH, "some"), test))
    print("  Table 1, trained on `train`:")
    table_1(records, train, test)


def on_wang(options: argparse.Namespace) -> None:
    rows = read_rows(options.data / "wang/labels.csv")
    truth = {row["file"]: LEVEL_OF.get(row["class"], "none") for row in rows}
    print("wang: recall / precision for buildings")
    firsts = ([file for file in truth if truth[file] == level][:10] for level in LEVELS)
    train = {file: truth[file] for files in firsts for file in files}
    print("  Table 1, trained on ten pictures of each level:")
    test = {file: level for file, level in truth.items() if file not in train}
    table_1(analysed(options, "wang", "paper"), train, test)


def write_sheets(options: argparse.Namespace, name: str, records: Records) -> None:
    for level in LEVELS if options.sheets else ():
        files = [options.data / name / file for file in having(records, level)[: COLUMNS * ROWS]]
        if files:
            sheet = contact_sheet([(file.stem, file.read_bytes()) for file in files])
            sheet.save(options.sheets / f"{name}-{level}.png")


def cost(data: Path) -> None:
    cv2.setNumThreads(1)
    default, paper = (StructureAnalyzer.shipped(method, "region") for method in ("vector", "paper"))
    assert default.joint
    vector = Vector(space=default.joint.space, values=bytes(2 * default.joint.prompts.shape[1]))
    photos = [file.read_bytes() for file in sorted((data / "objects/images").iterdir())]
    squares = np.indices((213, 213)).sum(axis=0) % 2 > 0
    boards = [Image.fromarray(squares[:n, :n]).resize((640, 640)) for n in (22, 213)]
    for board in boards:
        board.save(file := io.BytesIO(), "JPEG")
        photos.append(file.getvalue())
    cases = {
        "default, 640 px photographs": (default, photos[:-2]),
        "default, a chessboard of 22 x 22 squares": (default, photos[-2:-1] * 10),
        "default, a chessboard of 213 x 213 squares": (default, photos[-1:] * 10),
        "the paper's method, 640 px photographs": (paper, photos[:20]),
    }
    for case, (service, previews) in cases.items():
        tasks = [Task(preview=p, needs={"embedder": Output(vector=vector)}) for p in previews]
        outputs, each = timed(service.analyze, tasks)
        size = np.mean([output.ByteSize() for output in outputs])
        print(f"{case}: {each:.1f} ms and {size / 1000:.1f} KB a picture")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sheets", type=Path, help="a folder for contact sheets of each level")
    options = parser.parse_args()
    on_structure(options)
    on_wang(options)
    cost(options.data)


if __name__ == "__main__":
    main()
