"""Mean average precision of the annotator on `keywords` and `tags`, the paper's runs, and costs.

Every figure is on the `test` split, over the concepts that both splits have.
"""

import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks import harness, in_process
from benchmarks.parts import run_parts
from picmesh.kernels import Floats
from picmesh.lessons import label_names
from picmesh.plugin import Service
from picmesh.v1.service_pb2 import Clause, Example, Label, Shortlist, Task, Text
from picmesh_services.annotator.filtering import seen
from picmesh_services.annotator.methods import SUGGESTED
from picmesh_services.annotator.names import Names
from picmesh_services.annotator.plugin import AnnotatorPlugin, Source
from picmesh_services.annotator.retrieval import mean_average_precision
from picmesh_services.annotator.service import Annotator

LABELS = {"keywords": "keywords", "tags": "concepts"}
RUNS: list[list[Source]] = [
    ["tags"],
    ["visual"],
    ["colour"],
    ["visual", "colour"],
    ["visual", "tags"],
    ["visual", "colour", "tags"],
]


class Labelled:
    """A data set, with the photographers' tags as its pictures' keywords if it has any."""

    def __init__(self, options: Namespace, name: str) -> None:
        self.rows, self.tasks = zip(*in_process.tasks_of(options, name), strict=True)
        self._labels = [row[LABELS[name]].split(";") for row in self.rows]
        for row, task in zip(self.rows, self.tasks, strict=True):
            task.texts.extend(
                Text(field="keywords", value=tag) for tag in row.get("tags", "").split(";") if tag
            )
        self.train, self.test = (
            [n for n, row in enumerate(self.rows) if row["split"] == split]
            for split in ("train", "test")
        )
        used = [
            {label for n in part for label in self._labels[n]} for part in (self.train, self.test)
        ]
        self.concepts = sorted(used[0] & used[1])
        self.truth = np.array([[c in self._labels[n] for c in self.concepts] for n in self.test])

    def examples(
        self, service: Service, tasks: Sequence[Task]
    ) -> tuple[list[Example], list[Example], float]:
        """Both splits as `service` sees them, and the ms that it takes for a picture."""
        subjects, cost = in_process.analysed(service, "annotator", tasks)
        examples = [
            Example(subject=subject, texts=task.texts, labels=[Label(names=labels)])
            for subject, task, labels in zip(subjects, tasks, self._labels, strict=True)
        ]
        return [examples[n] for n in self.train], [examples[n] for n in self.test], cost


def annotator(plugin: AnnotatorPlugin) -> Annotator:
    return Annotator.untaught(plugin, in_process.context().embed_text)


def vector_scores(
    service: Annotator, examples: Sequence[Example], concepts: Sequence[str]
) -> Floats:
    return service.by_vector.scores([seen(each.subject) for each in examples], Names(concepts))


def searched(bench: harness.Bench, data: Labelled) -> Floats:
    """What `concept:` finds among the test pictures, shape (pictures, concepts); 0 is not found."""
    rows = {data.tasks[n].image_id: row for row, n in enumerate(data.test)}
    scores = np.zeros(data.truth.shape)
    with bench.serving() as client:
        for column, concept in enumerate(data.concepts):
            query = {"q": f'concept:"{concept}" part:test copies:all', "limit": "1000"}
            hits = client.get("/search", params=query).raise_for_status().json()["hits"]
            scores[[rows[hit["id"]] for hit in hits], column] = 1 / np.arange(1, len(hits) + 1)
    return scores


def through_the_product(options: Namespace, name: str, data: Labelled) -> None:
    root = options.data / name
    bench = harness.Bench(options.work / f"{name}-annotator", ["decoder", "embedder", "annotator"])
    bench.copied_from(harness.embedded(options, name))
    captions, lesson = bench.folder / "captions.tsv", bench.folder / "lesson.tsv"
    _write(
        captions,
        "file\tpart\tkeywords",
        [(root / r["file"], r["split"], r.get("tags", "")) for r in data.rows],
    )
    _write(
        lesson,
        "file\tlabels",
        [(root / data.rows[n]["file"], data.rows[n][LABELS[name]]) for n in data.train],
    )
    bench.index(root / "images", "--captions", captions)
    _say_searched(f"{name}, untaught", data.truth, searched(bench, data))
    started = time.perf_counter()
    taught = bench.report("teach", "annotator", lesson)
    print(
        f"{name}, teach from {taught['examples']:,} pictures: {taught['fit_seconds']} s to fit; "
        f"{time.perf_counter() - started:.1f} s with start-up and the library's update"
    )
    _say_searched(f"{name}, taught", data.truth, searched(bench, data))


def default_method(name: str, data: Labelled) -> Annotator:
    """Prints the scores before the filter's cut, and returns the taught service."""
    untaught = annotator(AnnotatorPlugin())
    train, test, cost = data.examples(untaught, data.tasks)
    started = time.process_time()
    taught = untaught.taught(untaught.fit(train))
    print(f"{name}, one fit: {time.process_time() - started:.1f} s of CPU")
    costs = cost, in_process.analysed(taught, "annotator", data.tasks[:300])[1]
    built_in = np.array([untaught.by_vector.names.find(c) is not None for c in data.concepts])
    for state, service, cost in zip(("untaught", "taught"), (untaught, taught), costs, strict=True):
        scores = vector_scores(service, test, data.concepts)
        parts = (
            mean_average_precision(data.truth[:, c], scores[:, c]) for c in (built_in, ~built_in)
        )
        suggested = scores >= SUGGESTED
        print(
            f"{name}, {state}, all scores: {mean_average_precision(data.truth, scores):.3f} "
            "(built-in words {:.3f}, others {:.3f}); ".format(*parts)
            + f"suggestions: precision {data.truth[suggested].mean():.2f} at a mean score of "
            f"{scores[suggested].mean():.2f}, recall {suggested[data.truth].mean():.2f}; "
            f"{cost:.2f} ms a picture"
        )
    return taught


def by_examples(service: Service, data: Labelled, tasks: Sequence[Task]) -> float:
    """Section 4.2. A concept's topic is its first three training pictures."""
    train, test, _ = data.examples(service, tasks)
    train = [example for example in train if seen(example.subject).annotation.concepts]
    candidates, columns = [example.subject for example in test], []
    for concept in data.concepts:
        topic = [example.subject for example in train if concept in label_names(example)][:3]
        columns.append(
            service.rescore(Shortlist(clause=Clause(examples=topic), candidates=candidates))
        )
    return mean_average_precision(data.truth, np.array(columns).T)


def paper_runs(data: Labelled) -> None:
    untaught, tasks = (
        annotator(AnnotatorPlugin(method="paper")),
        in_process.without_vectors(data.tasks),
    )
    train, test, cost = data.examples(untaught, tasks)
    taught = untaught.taught(untaught.fit(train))
    cases, names = taught.by_paper.cases, taught.by_paper.names
    assert cases is not None
    columns = [names.all.index(concept) for concept in data.concepts]
    annotations = [seen(example.subject).annotation for example in test]
    print(f"tags, the paper ({cost:.0f} ms a picture): plain, recurrent; then with its own product")
    for sources in RUNS:
        figures = []
        for options in ({}, {"doubt": 0.0}):
            for recurrent in (False, True):
                scores = np.array(
                    [cases.scores(a, sources, recurrent=recurrent, **options) for a in annotations]
                )
                figures.append(f"{mean_average_precision(data.truth, scores[:, columns]):.3f}")
        print(f"  {' + '.join(sources):<24}", *figures)
    print(f"tags, the paper, by three examples: {by_examples(taught, data, tasks):.3f}")


def keywords(options: Namespace) -> None:
    data = Labelled(options, "keywords")
    default_method("keywords", data)
    through_the_product(options, "keywords", data)


def tags(options: Namespace) -> None:
    data = Labelled(options, "tags")
    taught = default_method("tags", data)
    for state, service in (("untaught", annotator(AnnotatorPlugin())), ("taught", taught)):
        print(f"tags, {state}, by three examples: {by_examples(service, data, data.tasks):.3f}")
    paper_runs(data)
    through_the_product(options, "tags", data)
    for task in data.tasks:
        task.ClearField("texts")
    default_method("tags without tags", data)


def _say_searched(title: str, truth: NDArray[np.bool_], scores: Floats) -> None:
    found = scores > 0
    print(
        f"{title}, concept: over HTTP: {mean_average_precision(truth, scores):.3f}; passes "
        f"{found.mean():.1%} of the pictures, and {found[truth].mean():.0%} of the right ones",
        flush=True,
    )


def _write(table: Path, heading: str, rows: Sequence[Sequence[object]]) -> None:
    table.write_text("\n".join([heading, *("\t".join(map(str, row)) for row in rows)]), "utf-8")


if __name__ == "__main__":
    run_parts(__doc__, keywords, tags)
