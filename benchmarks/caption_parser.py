"""The things that the caption-parser calls depicted, against the objects marked in `objects`.

Only the marked classes can be judged: a caption's "grass" is neither right nor wrong. A thing
counts for a class if its head or one of its supertypes names that class.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from benchmarks.harness import Bench, arguments, read_rows
from benchmarks.timing import timed
from picmesh.v1.caption_pb2 import ParsedCaption, Thing
from picmesh.v1.service_pb2 import Task, Text
from picmesh_services.caption_parser.plugin import FIELD_WEIGHTS
from picmesh_services.caption_parser.service import CaptionParser

# WordNet's name for each class of COCO's that it calls otherwise.
SPELLINGS = {
    "table": "dining table",
    "television": "tv",
    "ball": "sports ball",
    "plant": "potted plant",
    "sofa": "couch",
    "doughnut": "donut",
    "cattle": "cow",
    "ski": "skis",
    "necktie": "tie",
    "telephone": "cell phone",
    "remote control": "remote",
    "wineglass": "wine glass",
    "racket": "tennis racket",
    "bat": "baseball bat",
    "hydrant": "fire hydrant",
}

Naming = Callable[[Thing], Sequence[str]]
Areas = Mapping[str, Mapping[str, float]]
"""The pixels of each marked class, by file."""


def names(thing: Thing) -> list[str]:
    return [thing.head, *thing.supertypes]


def claimed(things: Iterable[Thing], naming: Naming, classes: set[str]) -> set[str]:
    """The nearest class of each thing: a teddy bear is not also a bear."""
    spelt = ([SPELLINGS.get(name, name) for name in naming(thing)] for thing in things)
    return {next((name for name in each if name in classes), "") for each in spelt} - {""}


def report(title: str, parsed: Sequence[tuple[str, Sequence[Thing]]], areas: Areas) -> None:
    classes = {name for marked in areas.values() for name in marked}
    choices: dict[str, Naming] = {
        "depicted": lambda thing: names(thing) if thing.depicted else [],
        "depicted, without supertypes": lambda thing: [thing.head] if thing.depicted else [],
        "the focus": lambda thing: names(thing) if thing.focus else [],
        "only mentioned": lambda thing: [] if thing.depicted else names(thing),
    }
    print(f"{title:32} claims  precision  recall  of marked area")
    for choice, naming in choices.items():
        claims = [(file, claimed(things, naming, classes)) for file, things in parsed]
        right = [areas[file][name] for file, found in claims for name in found & set(areas[file])]
        marked = [area for file, _ in claims for area in areas[file].values()]
        count = sum(len(found) for _, found in claims)
        print(
            f"  {choice:30} {count:6} {len(right) / max(count, 1):10.3f} "
            f"{len(right) / len(marked):7.3f} {sum(right) / sum(marked):15.3f}"
        )


def caption_task(caption: str) -> Task:
    return Task(texts=[Text(field="caption", value=caption)])


def main() -> None:
    options = arguments(__doc__).parse_args()
    root = options.data / "objects"
    areas: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for row in read_rows(root / "labels.csv"):
        areas[row["file"]][row["class"]] += float(row["area"])

    parser = CaptionParser(FIELD_WEIGHTS)
    rows = read_rows(root / "captions.csv")
    started = time.process_time()
    parser.analyze(caption_task("a dog"))
    first = 1000 * (time.process_time() - started)
    outputs, each = timed(parser.analyze, [caption_task(row["caption"]) for row in rows])
    alone = [ParsedCaption.FromString(output.details).things for output in outputs]
    report("One caption", list(zip((row["file"] for row in rows), alone, strict=True)), areas)

    bench = Bench(options.work / "caption-parser", ["decoder", "caption-parser"])
    records = bench.index(root / "images", "--captions", root / "captions.csv").records(root)
    together = [
        (file, ParsedCaption.FromString(record.results["caption-parser"].output.details).things)
        for file, record in records.items()
    ]
    report("Five captions, indexed", together, areas)
    print(f"{each:.2f} ms a caption, after {first:.0f} ms for the first")


if __name__ == "__main__":
    main()
