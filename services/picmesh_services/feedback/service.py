"""Plugs categories and learning from marks into the service contract."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from picmesh.errors import BadInput, Unavailable
from picmesh.kernels import Floats
from picmesh.lessons import label_names, label_table, spread_over_labels
from picmesh.plugin import Service
from picmesh.previews import open_preview
from picmesh.v1.feedback_pb2 import Histograms
from picmesh.v1.service_pb2 import Clause, Example, Interpretation, Output, Shortlist, Subject, Task
from picmesh.words import fold
from picmesh_services.feedback.categories import EDGES, Categories
from picmesh_services.feedback.colours import colour_histogram
from picmesh_services.feedback.edges import edge_histogram
from picmesh_services.feedback.plugin import FeedbackPlugin
from picmesh_services.feedback.rounds import (
    ByEdges,
    ByVectors,
    edge_histograms,
    final_scores,
    vectors_of,
)

MOST_CATEGORIES = 500
MOST_EXAMPLES = 2000  # each costs every picture a dot product
UNTAUGHT = "pictures have a category only after `picmesh teach feedback`"


@dataclass(frozen=True)
class Feedback(Service):
    settings: FeedbackPlugin
    categories: Categories | None = None

    def analyze(self, task: Task) -> Output:
        vector = task.needs["embedder"].vector
        with open_preview(task.preview) as preview:
            if vector.values:
                histograms = Histograms(colours=colour_histogram(preview).tobytes())
            else:
                edges = edge_histogram(np.asarray(preview.convert("L")))
                histograms = Histograms(edges=edges.astype("<f2").tobytes())
        output = Output(details=histograms.SerializeToString())
        memberships = self._memberships(Subject(vector=vector, outputs={"feedback": output}))
        if self.categories is None or memberships is None:
            output.facts["note"] = UNTAUGHT
            return output
        category = self.categories.best(memberships)
        shares = zip(self.categories.names, memberships.tolist(), strict=True)
        notable = {name: round(share, 2) for name, share in shares if share >= 0.1}
        output.facts.update({"category": category, "memberships": notable})
        if category:
            output.tags.add(field="category", value=category)
        return output

    def interpret(self, clause: Clause) -> Interpretation:
        return self._round(clause).interpretation()

    def rescore(self, shortlist: Shortlist) -> Sequence[float]:
        return final_scores(self._round(shortlist.clause), shortlist.clause, shortlist.candidates)

    def fit(self, examples: Sequence[Example]) -> bytes:
        spaces = [self._space(example.subject) for example in examples]
        # A few pictures that the embedder failed on must not decide the method.
        space = next((own for own in spaces if own not in (EDGES, "")), EDGES)
        usable = [example for example, own in zip(examples, spaces, strict=True) if own == space]
        names, truth = label_table(usable, MOST_CATEGORIES)
        if len(names) < 2:
            raise BadInput("Teaching categories takes pictures of at least two.")
        kept = spread_over_labels(truth, MOST_EXAMPLES)
        features = _features(space, [usable[n].subject for n in kept])
        categories = Categories.fit(names, space, features, truth[kept].astype(np.float32))
        return categories.dump(method=self.settings.method)

    def taught(self, model: bytes) -> "Feedback":
        return replace(self, categories=Categories.load(model, method=self.settings.method))

    def score(self, examples: Sequence[Example]) -> float | None:
        if self.categories is None:
            return None
        right = 0
        for example in examples:
            if (memberships := self._memberships(example.subject)) is not None:
                answer = self.categories.best(memberships) or ""
                right += fold(answer) in map(fold, label_names(example))
        return right / len(examples)

    def _space(self, subject: Subject) -> str:
        """What the picture is classified by, or "" if it has not been analysed for this method."""
        if self.settings.method == "vector" and ByVectors.reads(subject):
            return subject.vector.space
        return EDGES if ByEdges.reads(subject) else ""

    def _memberships(self, subject: Subject) -> Floats | None:
        if self.categories is None or self.categories.space != self._space(subject):
            return None
        return self.categories.memberships(_features(self.categories.space, [subject])).ravel()

    def _round(self, clause: Clause) -> ByVectors | ByEdges:
        spaces = {self._space(subject) for subject in (*clause.relevant, *clause.irrelevant)}
        if spaces - {EDGES, ""}:
            return ByVectors(clause)
        if EDGES not in spaces:
            raise Unavailable("the marked pictures have not been analysed yet")
        by_edges = self.categories is not None and self.categories.space == EDGES
        return ByEdges(clause, self.settings, self.categories if by_edges else None)


def _features(space: str, subjects: Sequence[Subject]) -> Floats:
    return edge_histograms(subjects) if space == EDGES else vectors_of(subjects)
