"""The paper's annotator: a case base for each source, and the runs that join them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from picmesh.v1.annotation_pb2 import Annotation
from picmesh_services.annotator import confabulation as paper
from picmesh_services.annotator.appearance import COLOURS, VISUAL_WORDS
from picmesh_services.annotator.confabulation import Cases, Floats

Source = Literal["tags", "visual", "colour"]

MOST_CELLS = 2_000_000  # tags times concepts; past it, the rarest tags are forgotten


@dataclass(frozen=True)
class CaseBase:
    tags: Sequence[str]
    arrays: Mapping[str, NDArray[Any]]
    """`sizes`, each source's counts under its name, and `tag_idf` and `visual_idf`."""

    @classmethod
    def of(cls, pictures: Sequence[Annotation], truth: NDArray[np.bool_]) -> "CaseBase":
        """`truth` has shape (pictures, concepts)."""
        holders = Counter(tag for picture in pictures for tag in sorted({*picture.words} - {""}))
        known = dict(holders.most_common(MOST_CELLS // truth.shape[1]))
        columns = {tag: n for n, tag in enumerate(known)}
        visual = np.array([_dense(picture.visual_words, VISUAL_WORDS) for picture in pictures])
        visual_idf = paper.inverse_frequencies(np.count_nonzero(visual, axis=0), len(pictures))
        colours = (_dense(picture.colours, COLOURS) for picture in pictures)
        attributes = {
            "tags": ([_numbered(picture.words, columns) for picture in pictures], len(known)),
            "visual": (
                [paper.strongest(w, paper.WORDS_KEPT) for w in visual * visual_idf],
                VISUAL_WORDS,
            ),
            "colour": (
                [paper.strongest(counts, paper.COLOURS_KEPT) for counts in colours],
                COLOURS,
            ),
        }
        arrays = {
            source: paper.count_cases(present, truth, width)
            for source, (present, width) in attributes.items()
        }
        tag_idf = paper.inverse_frequencies(np.array([*known.values()], int), len(pictures))
        sizes = truth.sum(axis=0, dtype=np.float32)
        return cls(
            [*known], arrays | {"sizes": sizes, "tag_idf": tag_idf, "visual_idf": visual_idf}
        )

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
            tags = _numbered(picture.words, self._columns)
            return paper.tag_scores(cases, tags, self.arrays["tag_idf"], recurrent=recurrent)
        if source == "visual":
            weights = _dense(picture.visual_words, VISUAL_WORDS) * self.arrays["visual_idf"]
            return paper.word_scores(cases, weights, recurrent=recurrent)
        return paper.colour_scores(cases, _dense(picture.colours, COLOURS))

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {tag: n for n, tag in enumerate(self.tags)}


def _numbered(words: Sequence[str], columns: Mapping[str, int]) -> paper.Indices:
    return np.array(sorted(columns[word] for word in {*words} & columns.keys()), np.intp)


def _dense(histogram: Sequence[int], length: int) -> NDArray[np.float64]:
    """A picture whose pixels were not analysed has an empty histogram, which becomes zeros."""
    return np.array(histogram or np.zeros(length), float)
