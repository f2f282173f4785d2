"""The segmenter and the region-classifier, against the marked areas of `regions` and `objects`.

The default is indexed, taught and searched through the real command. The other methods are the same
service, called in this process on the results that the command has stored.
"""

import csv
from argparse import Namespace
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import httpx
import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks import marked
from benchmarks.harness import Bench, read_rows
from benchmarks.marked import Marked
from benchmarks.parts import run_parts
from benchmarks.timing import timed
from picmesh.plugin import Context, Service
from picmesh.v1.regions_pb2 import Finding
from picmesh.v1.service_pb2 import Example, Label, Output, Subject, Task
from picmesh_services.region_classifier.objects import place_of, size_of
from picmesh_services.region_classifier.plugin import DATA, RegionClassifierPlugin
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary
from picmesh_services.segmenter.service import Segmenter

SERVICES = ["decoder", "segmenter", "embedder", "caption-parser", "region-classifier"]
EVERYDAY = Vocabulary.read(DATA / "everyday.toml")
PAPER_METHODS: dict[str, dict[str, Any]] = {
    "case-based": {"method": "cases"},
    "neural, the paper's 17 inputs": {"method": "neural", "inputs": "paper"},
    "neural": {"method": "neural"},
}
WISHES: dict[str, tuple[Callable[[Finding], bool], str]] = {
    "@large": (lambda extent: size_of(extent) == "large", "large {}"),
    "@top": (lambda extent: "top" in place_of(extent), "{} at the top"),
    "": (lambda extent: True, "a photo of {}"),
}

Results = Mapping[str, Mapping[str, Output]]
"""Each service's output, by file."""


def results_of(bench: Bench, root: Path) -> Results:
    return {
        file: {service: result.output for service, result in record.results.items()}
        for file, record in bench.records(root).items()
    }


def classifier(**settings: Any) -> Service:
    return RegionClassifierPlugin(**settings).load(Context.bare("analyze"))


def classified(service: Service, pictures: Sequence[Marked], results: Results) -> Results:
    needs = {picture.file: results[picture.file] for picture in pictures}
    own = {file: service.analyze(Task(needs=outputs)) for file, outputs in needs.items()}
    return {file: {**needs[file], "region-classifier": own[file]} for file in needs}


def taught(service: Service, pictures: Sequence[Marked], results: Results) -> Service:
    examples = [
        Example(subject=Subject(outputs=results[p.file]), labels=p.labels) for p in pictures
    ]
    return service.taught(service.fit(examples))


def report_names(title: str, pictures: Sequence[Marked], results: Results) -> None:
    """An answer counts as the narrowest marked class that covers it: a house is a building, but a
    face is not a body. Unknown is wrong."""
    meaning = {name: EVERYDAY.find(name) or name for each in pictures for name in each.names}
    classes = set(meaning.values())
    regions, right_pixels, all_pixels = [], 0.0, 0.0
    for picture in pictures:
        pixels = picture.pixels(Scene(results[picture.file]).labels)
        right = np.zeros(pixels.shape, np.bool_)
        for found in objects_in(results[picture.file]):
            answer = EVERYDAY.nearest(found["name"], classes) or found["name"]
            fits = [meaning[name] == answer for name in picture.names]
            right[np.array(found["regions"], np.intp), 1:] = fits
        covering = pixels[:, 1:] >= pixels.sum(axis=1, keepdims=True) / 2
        regions += (right[:, 1:] & covering).any(axis=1)[covering.any(axis=1)].tolist()
        right_pixels += pixels[right].sum()
        all_pixels += pixels[:, 1:].sum()
    print(
        f"  {title:52} regions {np.mean(regions):6.1%}   pixels {right_pixels / all_pixels:6.1%}"
        f"   ({len(regions) / len(pictures):.1f} regions a picture)"
    )


def objects_in(outputs: Mapping[str, Output]) -> Any:
    return outputs["region-classifier"].facts["objects"]


def in_five_classes(picture: Marked) -> Marked:
    def broadest(name: str) -> str:
        return EVERYDAY.lineage[EVERYDAY.find(name) or ""][-1]

    labels = [Label(names=[broadest(each.names[0])], mask=each.mask) for each in picture.labels]
    return replace(picture, names=list(map(broadest, picture.names)), labels=labels)


def ranking(client: httpx.Client, query: str, files: Collection[str]) -> list[str]:
    answer = client.get("/search", params={"q": f"{query} copies:all", "limit": 1000})
    hits = answer.raise_for_status().json()["hits"]
    found = ("/".join(Path(hit["locations"][0]).parts[-2:]) for hit in hits)
    return [file for file in found if file in files]


def average_precision(ranked: Sequence[str], wanted: set[str]) -> float:
    """What is not returned counts as never found."""
    hits = [file in wanted for file in ranked]
    if not any(hits):
        return 0
    return float(average_precision_score(hits, -np.arange(len(hits)))) * sum(hits) / len(wanted)


def report_search(client: httpx.Client, pictures: Sequence[Marked], results: Results) -> None:
    """Precision and recall are over the hits for every marked class, even one with no right answer.
    Average precision is a mean over the classes that have one."""
    by_file = {picture.file: picture for picture in pictures}
    names = sorted({name for picture in pictures for name in picture.names} - {"body"})
    for suffix, (fits, wording) in WISHES.items():
        right, wrong, unmarked, relevant, precisions = 0, 0, 0, 0, []
        for name in names:
            wanted = {p.file for p in pictures for e in p.extents if e.name == name and fits(e)}
            ranked = ranking(client, f'has:"{name}{suffix}"', by_file)
            misses = [file for file in ranked if file not in wanted]
            right, wrong = right + len(ranked) - len(misses), wrong + len(misses)
            unmarked += sum(is_unmarked(name, by_file[file], results[file]) for file in misses)
            relevant += len(wanted)
            if wanted:
                rivals = [ranking(client, words, by_file) for words in (name, wording.format(name))]
                precisions.append([average_precision(each, wanted) for each in (ranked, *rivals)])
        own, bare, worded = np.mean(precisions, axis=0)
        print(
            f"  has:X{suffix:7} precision {right / (right + wrong):.2f} of {right + wrong} hits "
            f"({right / (right + wrong - unmarked):.2f} without {unmarked} on unmarked pixels), "
            f"recall {right / relevant:.2f}\n{'':15}average precision {own:.2f} over "
            f"{len(precisions)} classes; `X` {bare:.2f}, `{wording.format('X')}` {worded:.2f}"
        )


def is_unmarked(name: str, picture: Marked, outputs: Mapping[str, Output]) -> bool:
    """Whether most of what was found lies where nothing is marked, and so cannot be judged."""
    meant = [EVERYDAY.find(name) or name]
    found = [each for each in objects_in(outputs) if EVERYDAY.nearest(each["name"], meant)]
    pixels = picture.pixels(Scene(outputs).labels)[[int(n) for f in found for n in f["regions"]]]
    return bool(pixels[:, 0].sum() > pixels[:, 1:].sum())


def report_parts(
    client: httpx.Client, pictures: Sequence[Marked], bench: Bench, root: Path
) -> None:
    """The example is the box around a class that covers little of its picture."""
    files, records = [picture.file for picture in pictures], bench.records(root)
    small = [(p, e.name) for p in pictures for e in p.extents if 0.05 < e.area < 0.25]
    precisions = []
    for picture, name in small[::5]:
        marks = (
            np.argwhere(picture.painted == picture.names.index(name) + 1) / picture.painted.shape
        )
        (top, left), (height, width) = marks.min(axis=0), np.ptp(marks, axis=0)
        whole = f"like:{records[picture.file].id}"
        others = [file for file in files if file != picture.file]
        wanted = {other.file for other in pictures if name in other.names} - {picture.file}
        queries = (f"{whole}@{left:.3f},{top:.3f},{width:.3f},{height:.3f}", whole)
        precisions.append([average_precision(ranking(client, q, others), wanted) for q in queries])
    part, entire = np.mean(precisions, axis=0)
    print(
        f"  like:ID@box  average precision {part:.2f} over {len(precisions)} parts, "
        f"against {entire:.2f} for the whole picture"
    )


def write_lesson(table: Path, root: Path) -> Path:
    classes = read_rows(root / "classes.csv")[1:]
    with table.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "labels", "mask", "value"])
        writer.writerows(
            [root / row["file"], each["class"], root / row["mask"], each["value"]]
            for row in read_rows(root / "labels.csv")
            for each in classes
            if row["split"] == "train"
        )
    return table


def report_cost(title: str, service: Service, tasks: Sequence[Task]) -> list[Output]:
    outputs, each = timed(service.analyze, tasks)
    size = np.mean([output.ByteSize() for output in outputs])
    print(f"  {title:52} {each:.1f} ms and {size / 1000:.1f} KB a picture")
    return outputs


def previews(root: Path, pictures: Sequence[Marked]) -> list[Task]:
    """Both sets are JPEG files no larger than a preview."""
    return [Task(preview=(root / picture.file).read_bytes()) for picture in pictures]


def regions(options: Namespace) -> None:
    root = options.data / "regions"
    pictures = marked.masks(root)
    train, test = ([p for p in pictures if p.is_test == is_test] for is_test in (False, True))
    bench = Bench(options.work / "regions-named", SERVICES).index(root / "images")
    results = results_of(bench, root)
    print("regions, test split")
    report_names("default, untaught", test, results)
    with bench.serving() as client:
        report_search(client, test, results)
        report_parts(client, test, bench, root)
    pupil = Bench(options.work / "regions-taught", SERVICES).copied_from(bench)
    pupil.run("teach", "region-classifier", write_lesson(options.work / "regions.csv", root))
    report_names("default, taught", test, results_of(pupil, root))
    tasks = [Task(needs=results[picture.file]) for picture in test]
    report_cost("region-classifier, untaught", classifier(), tasks)
    report_cost("region-classifier, taught", taught(classifier(), train, results), tasks)


def papers(options: Namespace) -> None:
    root = options.data / "regions"
    pictures = marked.masks(root)
    for method in ("watershed", "clumping"):
        print(f"regions, test split, the paper's classifiers on the segmenter's {method}")
        outputs = report_cost("segmenter", Segmenter(method), previews(root, pictures))
        results = {p.file: {"segmenter": out} for p, out in zip(pictures, outputs, strict=True)}
        for classes, each in (("all", pictures), ("5", list(map(in_five_classes, pictures)))):
            train, test = ([p for p in each if p.is_test == is_test] for is_test in (False, True))
            for title, settings in PAPER_METHODS.items():
                service = taught(classifier(**settings), train, results)
                report_names(
                    f"{title}, {classes} classes", test, classified(service, test, results)
                )


def objects(options: Namespace) -> None:
    root = options.data / "objects"
    pictures = marked.boxes(root)
    bench = Bench(options.work / "objects-named", SERVICES)
    captioned = results_of(bench.index(root / "images", "--captions", root / "captions.csv"), root)
    bare = {
        file: {service: output for service, output in outputs.items() if "caption" not in service}
        for file, outputs in captioned.items()
    }
    print("objects; each half is named by a network that was taught on the other")
    halves = [[p for p in pictures if p.is_test == is_test] for is_test in (False, True)]
    for title, results in (("without captions", bare), ("with focus and caption", captioned)):
        named = classified(classifier(), pictures, results)
        report_names(f"default, untaught, {title}", pictures, named)
        foci = [(p, named[p.file]["region-classifier"].facts["focus"]) for p in pictures]
        marks = [
            EVERYDAY.nearest(str(f), {EVERYDAY.find(n) or n for n in p.names}) for p, f in foci
        ]
        print(
            f"    its focus is a marked class in {np.mean(list(map(bool, marks))):.0%} of pictures"
        )
        both: dict[str, Mapping[str, Output]] = {}
        for train, test in (halves, halves[::-1]):
            both |= classified(taught(classifier(method="neural"), train, results), test, results)
        report_names(f"neural, {title}", pictures, both)
    with bench.serving() as client:
        report_search(client, pictures, captioned)
    report_cost("segmenter", Segmenter("watershed"), previews(root, pictures))


if __name__ == "__main__":
    run_parts(__doc__, regions, objects, papers)
