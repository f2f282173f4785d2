"""Scores the photo-classifier, as shipped, on pictures that it was not fitted to.

python -m benchmarks.kinds DATA
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks import made_kinds
from benchmarks.harness import Bench, arguments, embedded, read_rows
from benchmarks.timing import timed
from picmesh.v1.service_pb2 import Task
from picmesh_gateway.catalog.records import Record
from picmesh_services.photo_classifier.service import PhotoClassifier

NAME = "photo-classifier"
PAPER = {
    (".gif", "graphics"): "3.1%",
    (".gif", "photos"): "14.7%",
    (".jpg", "graphics"): "12.4%",
    (".jpg", "photos"): "2.9%",
}


def answer(record: Record) -> str:
    facts = record.results[NAME].output.facts
    return "mixed" if facts["mixed"] else str(facts["kind"])


def is_photo(kind: str) -> bool:
    return kind in ("photo", "mixed")


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.1%})"


def classified(options: argparse.Namespace, base: Bench, folder: Path) -> dict[str, Record]:
    """By file name. `base` has the vectors of the pictures in `folder`."""
    bench = Bench(options.work / "kinds-run", [*base.services, NAME])
    return bench.copied_from(base).index(folder).records(folder)


def milliseconds(method: str, records: dict[str, Record]) -> str:
    service = PhotoClassifier.shipped(method)
    tasks = [Task(needs={n: s.output for n, s in r.results.items()}) for r in records.values()]
    return f"{timed(service.analyze, tasks)[1]:.2f} ms a picture"


def default_method(options: argparse.Namespace, truth: dict[str, str]) -> None:
    records = classified(options, embedded(options, "kinds"), options.data / "kinds/images")
    pairs = [(kind, answer(records[file])) for file, kind in truth.items()]
    print("Default method,", milliseconds("vector", records))
    print("  photo-or-graphic errors:", share([is_photo(a) != is_photo(b) for a, b in pairs]))
    print("  right kind:", share([a == b or (is_photo(a) and is_photo(b)) for a, b in pairs]))
    print("  confusions:", dict(Counter(f"{a} as {b}" for a, b in pairs if a != b).most_common()))

    folder = made_kinds.make(options.data, "test", options.work)
    base = Bench(options.work / "kinds-made-test", ["decoder", "embedder"]).index(folder)
    made = classified(options, base, folder)
    for maker in ("monochrome", "mixed", "document"):
        answers = Counter(answer(made[file]) for file in made if file.startswith(maker))
        print(f"  made, {maker}:", dict(answers.most_common()))

    other = classified(options, embedded(options, "structure"), options.data / "structure/images")
    print("  scenes from another source:", dict(Counter(map(answer, other.values())).most_common()))


def paper_method(options: argparse.Namespace, truth: dict[str, str], method: str) -> None:
    """With no embedder, the `vector` method runs the paper's tests on the preview."""
    folder, setting = options.data / "kinds/images", {"PICMESH_PHOTO_CLASSIFIER_METHOD": method}
    bench = Bench(options.work / f"kinds-pixels-{method}", ["decoder", NAME], setting)
    records = bench.index(folder).records(folder)
    wrong = {f: is_photo(answer(records[f])) != is_photo(kind) for f, kind in truth.items()}
    if method == "vector":
        print("Default method without the embedder, errors:", share([*wrong.values()]))
        return
    print("The paper's method,", milliseconds(method, records))
    print("  errors:", share([*wrong.values()]))
    for suffix in (".gif", ".jpg", ".png"):
        for side in ("graphics", "photos"):
            files = [f for f in truth if f.endswith(suffix)]
            outcomes = [wrong[f] for f in files if is_photo(truth[f]) == (side == "photos")]
            print(f"  {suffix} {side}: {share(outcomes)}; paper {PAPER.get((suffix, side), '-')}")
    sizes = [len(record.results["decoder"].output.details) for record in records.values()]
    print(f"  the decoder's sample: {sum(sizes) / len(sizes) / 1000:.0f} KB a picture")


def main() -> None:
    options = arguments(__doc__).parse_args()
    rows = read_rows(options.data / "kinds/labels.csv")
    truth = {Path(row["file"]).name: row["kind"] for row in rows if row["split"] == "test"}
    default_method(options, truth)
    paper_method(options, truth, "paper")
    paper_method(options, truth, "vector")


if __name__ == "__main__":
    main()
