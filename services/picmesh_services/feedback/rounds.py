"""One round of feedback: from the marks in a clause to candidates and their scores."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from picmesh import kernels, models
from picmesh.kernels import Floats
from picmesh.v1.feedback_pb2 import Histograms
from picmesh.v1.service_pb2 import Clause, Interpretation, Rescoring, Subject
from picmesh.vectors import pack, unpack, unpack_all
from picmesh_services.feedback import colours, edges, fuzzy, marks
from picmesh_services.feedback.categories import Categories, agreement
from picmesh_services.feedback.plugin import FeedbackPlugin

NUISANCES = Path(__file__).parent / "data" / "nuisances.safetensors"
VECTOR_DEPTH = 150  # 100 candidates find slightly less, and 250 hardly more
EDGE_DEPTH = 1000


class ByVectors:
    """The default."""

    def __init__(self, clause: Clause) -> None:
        self._clause = clause
        self._marked = [s for s in (*_wanted(clause), *clause.irrelevant) if self.reads(s)]
        rejected = {subject.id for subject in clause.irrelevant}
        self._relevance = np.array([s.id not in rejected for s in self._marked], np.float32)

    @staticmethod
    def reads(subject: Subject) -> bool:
        return bool(subject.vector.values)

    def interpretation(self) -> Interpretation:
        meaning = Interpretation(rescoring=Rescoring(depth=VECTOR_DEPTH, outputs=["feedback"]))
        vectors = vectors_of(self._marked)
        aim = unpack(self._clause.aim) if self._clause.aim.values else np.zeros_like(vectors[0])
        if (moved := marks.new_aim(vectors, self._relevance, aim)).any():
            meaning.vector.CopyFrom(pack(moved, self._marked[0].vector.space))
        return meaning

    def scores(self, candidates: Sequence[Subject]) -> Floats:
        so_far = {candidate.id: candidate.score for candidate in candidates}
        leading = max(so_far.values())  # for a marked picture that the filters now leave out
        predicted = marks.predict(
            self.features(candidates),
            np.array([candidate.score for candidate in candidates]),
            self.features(self._marked),
            self._relevance,
            np.array([so_far.get(subject.id, leading) for subject in self._marked]),
        )
        return kernels.probability(4 * (predicted - 0.5))

    def features(self, subjects: Sequence[Subject]) -> Floats:
        described, (space, nuisances) = describe(subjects), shipped_nuisances()
        if space != subjects[0].vector.space:
            return described
        return kernels.damped(described, nuisances)


class ByEdges:
    """The paper's method. `categories` is its pre-classifier, if that was taught."""

    def __init__(
        self, clause: Clause, settings: FeedbackPlugin, categories: Categories | None
    ) -> None:
        self._settings = settings
        self._categories = None if settings.partition == "none" else categories
        self._examples, self._relevant, self._irrelevant, self._wanted = (
            edge_histograms(filter(self.reads, subjects))
            for subjects in (clause.examples, clause.relevant, clause.irrelevant, _wanted(clause))
        )

    @staticmethod
    def reads(subject: Subject) -> bool:
        return bool(_histograms(subject).edges)

    def interpretation(self) -> Interpretation:
        meaning = Interpretation(rescoring=Rescoring(depth=EDGE_DEPTH, outputs=["feedback"]))
        if self._categories and self._settings.partition == "hard" and len(self._wanted):
            # Only the query's own part of the library is searched, be it right or wrong.
            query = self._examples if len(self._examples) else self._relevant
            votes = self._categories.memberships(query).sum(axis=0)
            meaning.tags.add(field="category", value=self._categories.best(votes))
        return meaning

    def scores(self, candidates: Sequence[Subject]) -> Floats:
        histograms, inverse = edge_histograms(candidates), self._settings.weighting == "inverse"
        near = fuzzy.closeness(
            histograms, self._examples, self._relevant, self._irrelevant, inverse=inverse
        )
        if self._categories and self._settings.partition == "soft":
            return near * agreement(*map(self._categories.memberships, (histograms, self._wanted)))
        return near


def final_scores(
    method: ByVectors | ByEdges, clause: Clause, candidates: Sequence[Subject]
) -> list[float]:
    """What the user marked stays first or last, whatever the method makes of it."""
    scores = np.zeros(len(candidates))
    if readable := [n for n, candidate in enumerate(candidates) if method.reads(candidate)]:
        scores[readable] = method.scores([candidates[n] for n in readable])
    pinned = {s.id: 1.0 for s in clause.relevant} | {s.id: 0.0 for s in clause.irrelevant}
    return [
        pinned.get(c.id, 0.01 + 0.98 * s) for c, s in zip(candidates, scores.tolist(), strict=True)
    ]


def describe(subjects: Sequence[Subject]) -> Floats:
    """See `marks.describe`."""
    palettes = b"".join(_histograms(subject).colours or bytes(colours.BINS) for subject in subjects)
    counts = np.frombuffer(palettes, np.uint8).reshape(-1, colours.BINS)
    return marks.describe(vectors_of(subjects), counts.astype(np.float32))


def edge_histograms(subjects: Iterable[Subject]) -> Floats:
    joined = b"".join(_histograms(subject).edges for subject in subjects)
    return np.frombuffer(joined, "<f2").reshape(-1, edges.BINS).astype(np.float32)


def _wanted(clause: Clause) -> list[Subject]:
    """An example counts as relevant, unless it is marked."""
    marked = {subject.id for subject in (*clause.relevant, *clause.irrelevant)}
    return [*clause.relevant, *(each for each in clause.examples if each.id not in marked)]


def _histograms(subject: Subject) -> Histograms:
    return Histograms.FromString(subject.outputs["feedback"].details)


def vectors_of(subjects: Sequence[Subject]) -> Floats:
    return unpack_all(subject.vector for subject in subjects)


@cache
def shipped_nuisances() -> tuple[str, Floats]:
    """The ways in which pictures of one theme differ, and the space that they were found in."""
    arrays, about = models.load(NUISANCES.read_bytes())
    return about["space"], arrays["nuisances"].astype(np.float32)
