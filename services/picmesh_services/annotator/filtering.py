"""What a `concept:` filter means: which pictures pass, and in which order."""

from collections.abc import Sequence

import numpy as np

from picmesh.errors import BadInput, TooLarge
from picmesh.v1.annotation_pb2 import Annotation
from picmesh.v1.service_pb2 import Clause, Interpretation, Rescoring, Subject, Tag
from picmesh.vectors import pack, unpack
from picmesh_services.annotator.methods import POSSIBLE, SUGGESTED, ByPaper, ByVector, Seen
from picmesh_services.annotator.names import Names, key
from picmesh_services.annotator.retrieval import topic_similarity

DEPTH = 1000
MAX_VALUES = 16
ALIKE = 0.1  # the `topic_similarity` of a good match


def seen(subject: Subject) -> Seen:
    return Seen(subject.vector, Annotation.FromString(subject.outputs["annotator"].details))


class ConceptFilter:
    """A listed concept was scored when the picture was analysed. Any other word is scored now."""

    def __init__(self, clause: Clause, method: ByVector | ByPaper) -> None:
        if len(clause.values) + len(clause.examples) > MAX_VALUES:
            raise TooLarge(f"it is over the limit of {MAX_VALUES} values.")
        if not all(map(key, clause.values)):
            raise BadInput("it takes words, or the ids of example pictures.")
        places = {value: method.names.find(value) for value in clause.values}
        self._method = method
        # Doubtful pictures are worth ranking, but no reason to leave a picture out.
        self._field = "concept" if clause.negated else "_maybe"
        self._listed = [method.names.all[n] for n in places.values() if n is not None]
        self._unlisted = [value for value, n in places.items() if n is None]
        if self._unlisted and isinstance(method, ByPaper):
            raise BadInput(f"{self._unlisted[0]} has not been taught: see picmesh teach annotator.")
        self._examples = [seen(example) for example in clause.examples]
        self._topic = [_scores_of(example) for example in self._examples]
        if not all(self._topic):
            raise BadInput("no concept has been found in that example. Try like: instead.")

    def interpretation(self) -> Interpretation:
        good = ALIKE if self._examples else SUGGESTED
        meaning = Interpretation(rescoring=Rescoring(depth=DEPTH, outputs=["annotator"], good=good))
        if not self._unlisted:
            # The index stands in for the paper's case base of the pictures that have each concept.
            shown = (
                name
                for scores in self._topic
                for rank, (name, score) in enumerate(scores.items())
                if rank == 0 or score >= SUGGESTED
            )
            meaning.tags.extend(
                Tag(field=self._field, value=name) for name in {*self._listed, *shown}
            )
        aims = [example.vector for example in self._examples if example.vector.values]
        if isinstance(self._method, ByVector):
            directions = self._method.aims(Names([*self._listed, *self._unlisted]))
            aims += [pack(aim, self._method.lexicon.space) for aim in directions if aim.any()]
        if aims:
            meaning.vector.CopyFrom(pack(np.sum([*map(unpack, aims)], axis=0), aims[0].space))
        if len(aims) > 1 and (self._unlisted or self._examples):
            meaning.rescoring.retrieve_by.extend(aims)
        return meaning

    def scores(self, candidates: Sequence[Subject]) -> list[float]:
        """Each candidate's score for the value that fits it best, or -1 if none does."""
        pictures = [seen(candidate) for candidate in candidates]
        best = np.array([self._stored_score(_scores_of(picture)) for picture in pictures])
        readable = [n for n, picture in enumerate(pictures) if self._method.reads(picture)]
        if self._unlisted and readable:
            fresh = self._method.scores([pictures[n] for n in readable], Names(self._unlisted))
            best[readable] = np.maximum(best[readable], np.where(fresh < POSSIBLE, 0, fresh).max(1))
        return [score or -1 for score in best.tolist()]

    def _stored_score(self, scores: dict[str, float]) -> float:
        by_name = (scores.get(name, 0.0) for name in self._listed)
        return max([float(topic_similarity(scores, self._topic)), *by_name])


def _scores_of(picture: Seen) -> dict[str, float]:
    return dict(zip(picture.annotation.concepts, picture.annotation.scores, strict=True))
