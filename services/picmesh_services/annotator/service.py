"""Plugs the annotator's methods into the service contract."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from picmesh import models
from picmesh.errors import BadInput
from picmesh.lessons import label_table
from picmesh.plugin import EmbedText, Service
from picmesh.v1.annotation_pb2 import Annotation
from picmesh.v1.service_pb2 import (
    Clause,
    Example,
    Interpretation,
    Output,
    Shortlist,
    Tag,
    Task,
)
from picmesh_services.annotator import appearance
from picmesh_services.annotator.filtering import ConceptFilter, seen
from picmesh_services.annotator.lexicon import Lexicon
from picmesh_services.annotator.methods import SUGGESTED, ByPaper, ByVector, Seen
from picmesh_services.annotator.names import Names, descriptive_words
from picmesh_services.annotator.plugin import AnnotatorPlugin
from picmesh_services.annotator.retrieval import mean_average_precision
from picmesh_services.annotator.vocabulary import MAX_CONCEPTS, read_vocabulary

MOST_SUGGESTED = 20
UNTAUGHT = "without vectors, concepts are found only after `picmesh teach annotator`"
FOREIGN = "the concepts belong to another encoder: set PICMESH_ANNOTATOR_METHOD=paper"


@dataclass(frozen=True)
class Annotator(Service):
    settings: AnnotatorPlugin
    by_vector: ByVector
    by_paper: ByPaper

    @classmethod
    def untaught(cls, settings: AnnotatorPlugin, embed_text: EmbedText) -> "Annotator":
        lexicon = Lexicon(embed_text)
        file = settings.vocabulary
        vocabulary = read_vocabulary(file) if file else dict.fromkeys(lexicon.names.all, "")
        by_paper = ByPaper(settings.sources, settings.recurrent)
        return cls(settings, ByVector(lexicon, vocabulary), by_paper)

    def analyze(self, task: Task) -> Output:
        annotation = Annotation(words=descriptive_words(task.texts))
        picture = Seen(task.needs["embedder"].vector, annotation)
        method = self.by_vector if picture.vector.values else self.by_paper
        if method is self.by_paper:
            words, colours = appearance.histograms(task.preview)
            annotation.MergeFrom(Annotation(visual_words=words.tolist(), colours=colours.tolist()))
        output = Output()
        if not method.reads(picture):
            output.facts["note"] = FOREIGN
        elif method is self.by_paper and not self.by_paper.cases:
            output.facts["note"] = UNTAUGHT
        else:
            scores = method.scores([picture], method.names)[0]
            possible = method.possible(scores)
            annotation.concepts.extend(method.names.all[n] for n in possible)
            annotation.scores.extend(scores[possible].tolist())
        ranked = list(zip(annotation.concepts, annotation.scores, strict=True))
        suggested = [(name, score) for name, score in ranked[:MOST_SUGGESTED] if score >= SUGGESTED]
        output.facts["concepts"] = [{"name": n, "score": round(score, 3)} for n, score in suggested]
        output.tags.extend(Tag(field="concept", value=name) for name, _ in suggested)
        output.tags.extend(Tag(field="_maybe", value=name) for name in annotation.concepts)
        output.details = annotation.SerializeToString()
        return output

    def interpret(self, clause: Clause) -> Interpretation:
        return ConceptFilter(clause, self._method).interpretation()

    def rescore(self, shortlist: Shortlist) -> Sequence[float]:
        return ConceptFilter(shortlist.clause, self._method).scores(shortlist.candidates)

    def fit(self, examples: Sequence[Example]) -> bytes:
        method = self._method
        if not any(example.subject.vector.values for example in examples):
            method = self.by_paper
        pictures, usable = _readable(method, examples)
        names, truth = label_table(usable, MAX_CONCEPTS)
        if not names:
            raise BadInput("No picture that the annotator can read has a label.")
        arrays, about = method.fit(pictures, names, truth)
        return models.dump(arrays, method=self.settings.method, names=names, **about)

    def taught(self, model: bytes) -> "Annotator":
        arrays, about = models.load(model, method=self.settings.method)
        if "space" in about:
            return replace(self, by_vector=self.by_vector.restored(arrays, about))
        return replace(self, by_paper=self.by_paper.restored(arrays, about))

    def score(self, examples: Sequence[Example]) -> float | None:
        pictures, usable = _readable(self._method, examples)
        names, truth = label_table(usable, MAX_CONCEPTS)
        if not names or (self._method is self.by_paper and not self.by_paper.cases):
            return None
        return mean_average_precision(truth, self._method.scores(pictures, Names(names)))

    @property
    def _method(self) -> ByVector | ByPaper:
        """A lesson without vectors shows that the library has none."""
        uses_paper = self.settings.method == "paper" or self.by_paper.cases
        return self.by_paper if uses_paper else self.by_vector


def _readable(
    method: ByVector | ByPaper, examples: Sequence[Example]
) -> tuple[list[Seen], list[Example]]:
    pictures, usable = [], []
    for example in examples:
        if method.reads(picture := seen(example.subject)):
            # The stored words include the keywords, which may be the very labels.
            picture.annotation.words[:] = descriptive_words(example.texts)
            pictures.append(picture)
            usable.append(example)
    return pictures, usable
