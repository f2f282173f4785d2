"""Precision at 20 by round of feedback, on `keywords` and `wang`, and the service's costs.

Each round marks the top 20 as relevant or not. Marks add up.
"""

import time
from argparse import Namespace
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from unittest.mock import patch

import httpx
import numpy as np
from numpy.typing import NDArray

from benchmarks import harness, in_process
from benchmarks.parts import run_parts
from picmesh import kernels
from picmesh.kernels import Floats
from picmesh.plugin import Service
from picmesh.v1.service_pb2 import Clause, Example, Label, Shortlist, Subject
from picmesh.vectors import unpack, unpack_all
from picmesh_services.feedback import rounds
from picmesh_services.feedback.plugin import FeedbackPlugin

SHOWN = 20
NUISANCES, NUISANCE_VARIANCE = 200, 0.001

Marks = Mapping[str, bool]
Search = Callable[[str, Marks], list[str]]
"""From an example's id and the marks, to the ids of the hits."""


class Wish(NamedTuple):
    example: str
    wanted: Collection[str]


def nuisances_of(subjects: Sequence[Subject], themes: NDArray[np.str_]) -> Floats:
    features = rounds.describe(subjects)
    groups = (features[themes == theme] for theme in np.unique(themes))
    offsets = np.vstack([group - group.mean(axis=0) for group in groups])
    return kernels.nuisances(offsets, NUISANCE_VARIANCE, NUISANCES)


def wishes(ids: Sequence[str], classes: Sequence[str], queries: Sequence[int]) -> list[Wish]:
    members = {
        name: {i for i, own in zip(ids, classes, strict=True) if own == name} for name in {*classes}
    }
    return [Wish(ids[n], members[classes[n]]) for n in queries]


def play(search: Search, wish: Wish, turns: int = 3) -> list[tuple[float, float]]:
    """At the start and after each round: precision of the top 20, and of the top 20 unmarked."""
    marks: dict[str, bool] = {}
    precisions = []
    for _ in range(turns + 1):
        hits = search(wish.example, marks)
        fresh = [hit for hit in hits if hit not in marks]
        shown, new = (
            sum(hit in wish.wanted for hit in top[:SHOWN]) / SHOWN for top in (hits, fresh)
        )
        precisions.append((shown, new))
        marks |= {hit: hit in wish.wanted for hit in hits[:SHOWN]}
    return precisions


def report(title: str, games: Sequence[list[tuple[float, float]]]) -> None:
    shown, unmarked = (" ".join(f"{p:.3f}" for p in row) for row in np.mean(games, axis=0).T)
    print(f"{title:<52}{shown}   unmarked only {unmarked}", flush=True)


def over_http(client: httpx.Client, example: str, marks: Marks) -> list[str]:
    request = {
        "q": f"like:{example} copies:all",
        "limit": SHOWN + sum(marks.values()),  # so that 20 of them are unmarked
        "relevant": [hit for hit in marks if marks[hit]],
        "irrelevant": [hit for hit in marks if not marks[hit]],
    }
    answer = client.post("/search", json=request).raise_for_status().json()
    return [hit["id"] for hit in answer["hits"]]


class InMemory:
    """The gateway's part of a round, for variants that would take too long over HTTP."""

    def __init__(self, service: Service, subjects: Sequence[Subject]) -> None:
        self._service, self._subjects = service, {subject.id: subject for subject in subjects}
        self._ids = np.array([*self._subjects])
        self._vectors = unpack_all(subject.vector for subject in subjects)
        self.seconds: list[float] = []

    def __call__(self, example: str, marks: Marks) -> list[str]:
        query = self._subjects[example]
        fits = self._vectors @ unpack(query.vector)
        if query.vector.values and not marks:
            return list(self._ids[np.argsort(-fits)[:SHOWN]])
        marks = marks or {example: True}  # the paper's first pass, with equal weights
        clause = Clause(
            examples=[query],
            aim=query.vector,
            relevant=[self._subjects[hit] for hit in marks if marks[hit]],
            irrelevant=[self._subjects[hit] for hit in marks if not marks[hit]],
        )
        started = time.process_time()
        meaning = self._service.interpret(clause)
        spent = time.process_time() - started
        nearest = np.argsort(-self._vectors @ unpack(meaning.vector))[: meaning.rescoring.depth]
        shortlist = Shortlist(clause=clause)
        for n in np.union1d(nearest, np.flatnonzero(np.isin(self._ids, [*marks]))):
            subject = self._subjects[self._ids[n]]
            if all(tag in subject.outputs["feedback"].tags for tag in meaning.tags):
                subject.score = fits[n]
                shortlist.candidates.append(subject)
        started = time.process_time()
        scores = np.array(self._service.rescore(shortlist))
        self.seconds.append(spent + time.process_time() - started)
        return [shortlist.candidates[n].id for n in np.argsort(-scores, kind="stable").tolist()]


def keywords(options: Namespace) -> None:
    rows, tasks = zip(*in_process.tasks_of(options, "keywords"), strict=True)
    service = in_process.load(FeedbackPlugin())
    subjects, _ = in_process.analysed(service, "feedback", tasks)
    ids, themes = [s.id for s in subjects], np.array([row["theme"] for row in rows])
    every_fifth = wishes(ids, themes.tolist(), range(0, len(ids), 5))

    bench = harness.Bench(options.work / "keywords-feedback", ["decoder", "embedder", "feedback"])
    bench.copied_from(harness.embedded(options, "keywords")).index(options.data / "keywords/images")
    with bench.serving() as client:
        report("keywords, over HTTP", [play(partial(over_http, client), w) for w in every_fifth])

    # The shipped nuisances have seen these themes. A user's library has others.
    search, games = InMemory(service, subjects), []
    for half in (np.isin(themes, np.unique(themes)[start::2]) for start in (0, 1)):
        seen = np.flatnonzero(~half & [row["split"] == "train" for row in rows])
        fitted = subjects[0].vector.space, nuisances_of([subjects[n] for n in seen], themes[seen])
        with patch.object(rounds, "shipped_nuisances", return_value=fitted):
            games += [play(search, w) for w, own in zip(every_fifth, half[::5], strict=True) if own]
    report("keywords, nuisances from the other 25 themes", games)
    print(f"the service's part of a round: {1000 * np.mean(search.seconds):.1f} ms")


def wang(options: Namespace) -> None:
    rows, tasks = zip(*in_process.tasks_of(options, "wang"), strict=True)
    classes = [row["class"] for row in rows]
    taught = np.zeros(len(rows), bool)
    for name in set(classes):
        taught[np.flatnonzero(np.array(classes) == name)[: classes.count(name) * 3 // 10]] = True
    queries = wishes(
        [task.image_id for task in tasks], classes, np.flatnonzero(~taught)[::2].tolist()
    )
    variants = {
        "default": [FeedbackPlugin()],
        "paper": [
            FeedbackPlugin(method="paper", partition=partition, weighting=weighting)
            for partition in ("none", "hard", "soft")
            for weighting in ("squared", "inverse")
        ],
    }
    for method, plugins in variants.items():
        given = tasks if method == "default" else in_process.without_vectors(tasks)
        untaught = in_process.load(plugins[0])
        subjects, cost = in_process.analysed(untaught, "feedback", given)
        examples = [
            Example(subject=subject, labels=[Label(names=[name])])
            for subject, name in zip(subjects, classes, strict=True)
        ]
        model = untaught.fit([examples[n] for n in np.flatnonzero(taught)])
        accuracy = untaught.taught(model).score([examples[n] for n in np.flatnonzero(~taught)])
        print(f"wang, {method}: {cost:.2f} ms a picture; categories {accuracy:.3f} right")
        subjects, _ = in_process.analysed(untaught.taught(model), "feedback", given)
        for plugin in plugins:
            search = InMemory(in_process.load(plugin).taught(model), subjects)
            how = f", partition {plugin.partition}, {plugin.weighting}" if method == "paper" else ""
            report(f"wang, {method}{how}", [play(search, wish, turns=4) for wish in queries])


if __name__ == "__main__":
    run_parts(__doc__, keywords, wang)
