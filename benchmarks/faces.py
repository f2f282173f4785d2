"""Faces found and false alarms on `faces`, by each method, and what else a face finder must do.

A marked face is found if the centre of a box lies within it, and each box counts once. Where the
hub does not serve YuNet, name a folder that holds it in PICMESH_MODELS.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from PIL import Image, ImageOps

from benchmarks.harness import Bench, arguments, read_rows
from benchmarks.timing import timed
from picmesh.plugin import Context, Service
from picmesh.v1.service_pb2 import Task
from picmesh_services.face_finder.plugin import FaceFinderPlugin

Box = Sequence[float]
Marked = Mapping[str, list[Box]]

PREVIEW = (640, 480)


def count_found(boxes: Sequence[Box], marked: Sequence[Box]) -> int:
    left = list(marked)
    for x, y, width, height in boxes:
        middle, level = x + width / 2, y + height / 2
        around = [m for m in left if 0 <= middle - m[0] <= m[2] and 0 <= level - m[1] <= m[3]]
        if around:
            left.remove(min(around, key=lambda m: abs(m[0] + m[2] / 2 - middle)))
    return len(marked) - len(left)


def report_marked(bench: Bench, root: Path, marked: Marked) -> None:
    found = claimed = 0
    for file, record in bench.index(root / "images").records(root).items():
        assert record.picture
        size = (record.picture.width, record.picture.height) * 2
        facts = MessageToDict(record.results["face-finder"].output.facts)
        boxes = [[v * side for v, side in zip(box, size, strict=True)] for box in facts["boxes"]]
        found, claimed = found + count_found(boxes, marked[file]), claimed + len(boxes)
    total = sum(map(len, marked.values()))
    print(f"  found {found} of {total} ({found / total:.1%}), with {claimed - found} false alarms")
    print(f"  precision {found / claimed:.1%}")


def as_task(picture: Image.Image) -> Task:
    picture.convert("RGB").save(preview := BytesIO(), "JPEG", quality=85)
    return Task(preview=preview.getvalue())


def heads(root: Path, marked: Marked, least: int) -> Iterator[Image.Image]:
    """The marked heads of at least `least` pixels, cut out."""
    for file, boxes in marked.items():
        for x, y, width, height in (box for box in boxes if box[3] >= least):
            yield Image.open(root / file).crop((x, y, x + width, y + height))


def report_extremes(service: Service, root: Path, marked: Marked) -> None:
    large = list(heads(root, marked, 120))
    outputs = [service.analyze(as_task(ImageOps.contain(head, (640, 640)))) for head in large]
    right = sum(o.numbers["faces"] == 1 and o.numbers["face"] >= 0.5 for o in outputs)
    print(f"  heads that fill the frame, as one face of half the height: {right} of {len(large)}")
    crowd = Image.new("RGB", PREVIEW, "grey")
    for n, head in enumerate(large):
        crowd.paste(ImageOps.contain(head, (24, 24)), (16 + n % 12 * 52, 16 + n // 12 * 52))
    counted = service.analyze(as_task(crowd)).numbers["faces"]
    print(f"  the same heads in one picture, 24 pixels each: {counted:.0f} of {len(large)}")


def report_cost(service: Service, root: Path) -> None:
    """On everyday pictures, as previews of the usual size."""
    people = {row["file"] for row in read_rows(root / "labels.csv") if row["class"] == "person"}
    files = sorted({row["file"] for row in read_rows(root / "labels.csv")})
    tasks = [as_task(ImageOps.contain(Image.open(root / file), (640, 640))) for file in files]
    outputs, each = timed(service.analyze, tasks)
    counts = [output.numbers["faces"] for output in outputs]
    empty = [count for file, count in zip(files, counts, strict=True) if file not in people]
    print(f"  pictures without people that get a face: {sum(map(bool, empty))} of {len(empty)}")
    print(f"  {each:.1f} ms a picture on one core, decoding included")


def main() -> None:
    options = arguments(__doc__).parse_args()
    root = options.data / "faces"
    marked: dict[str, list[Box]] = defaultdict(list)
    for row in read_rows(root / "labels.csv"):
        marked[row["file"]].append([float(row[key]) for key in ("x", "y", "width", "height")])
    for plugin in (FaceFinderPlugin(method="yunet"), FaceFinderPlugin(method="classic")):
        print(plugin.method)
        service = plugin.load(Context.bare("analyze"))
        chosen = {"PICMESH_FACE_FINDER_METHOD": plugin.method}
        bench = Bench(options.work / f"faces-{plugin.method}", ["decoder", "face-finder"], chosen)
        report_marked(bench, root, marked)
        report_extremes(service, root, marked)
        report_cost(service, options.data / "objects")


if __name__ == "__main__":
    main()
