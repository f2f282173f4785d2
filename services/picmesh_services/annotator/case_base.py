"""The paper's annotator: a case base for each source, and the runs that join them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picmesh.kernels import Floats
from picmesh.v1.annotation_pb2 import Annotation
from picmesh_services.annotator import confabulation as paper
from picmesh_services.annotator.appearance import COLOURS, VISUAL_WORDS
from picmesh_services.annotator.confabulation import Cases
from picmesh_services.annotator.names import Numbering
from picmesh_services.annotator.plugin import Source


@dataclass(frozen=True)
class CaseBase:
    words: Sequence[str]
    arrays: Mapping[str, NDArray[Any]]
    """`sizes`, each source's counts under its name, and `tag_idf` and `visual_idf`."""

    @classmethod
    def of(cls, pictures: Sequence[Annotation], truth: NDArray[np.bool_]) -> "CaseBase":
        """`truth` has shape (pictures, concepts)."""
        numbering = Numbering.of((picture.words for picture in pictures), truth.shape[1])
        tags = [numbering(picture.words) for picture in pictures]
        visual = np.array([_dense(picture.visual_words, VISUAL_WORDS) for picture in pictures])
        visual_idf = paper.inverse_frequencies([*map(np.flatnonzero, visual)], VISUAL_WORDS)
        words = [paper.strongest(weights, paper.WORDS_KEPT) for weights in visual * visual_idf]
        histograms = (_dense(picture.colours, COLOURS) for picture in pictures)
        colours = [paper.strongest(counts, paper.COLOURS_KEPT) for counts in histograms]
        arrays = {
            "sizes": truth.sum(axis=0, dtype=np.float32),
            "tags": paper.count_cases(tags, truth, len(numbering.words)),
            "visual": paper.count_cases(words, truth, VISUAL_WORDS),
            "colour": paper.count_cases(colours, truth, COLOURS),
            "tag_idf": paper.inverse_frequencies(tags, len(numbering.words)),
            "visual_idf": visual_idf,
        }
        return cls(numbering.words, arrays)

    def scores(
        self,
        picture: Annotation,
        sources: Collection[Source],
        *,
        recurrent: bool,
        doubt: float = paper.DOUBT,
    ) -> Floats:
        """Each concept's share of the belief, shape (concepts,)."""
        runs = [self._run(picture, source, recurrent=recurrent) for source in sorted(sources)]
        return paper.integrate(runs, doubt)

    def _run(self, picture: Annotation, source: Source, *, recurrent: bool) -> Floats:
        cases = Cases(self.arrays[source], self.arrays["sizes"])
        if source == "tags":
            tags = self._numbering(picture.words)
            return paper.tag_scores(cases, tags, self.arrays["tag_idf"], recurrent=recurrent)
        if source == "visual":
            weights = _dense(picture.visual_words, VISUAL_WORDS) * self.arrays["visual_idf"]
            return paper.word_scores(cases, weights, recurrent=recurrent)
        return paper.colour_scores(cases, _dense(picture.colours, COLOURS))

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self.words)


def _dense(histogram: Sequence[int], length: int) -> NDArray[np.float64]:
    """A picture whose pixels were not analysed has an empty histogram, which becomes zeros."""
    return np.array(histogram or np.zeros(length), float)
