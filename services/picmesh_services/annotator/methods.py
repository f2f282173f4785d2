"""The two ways to score concepts, behind one interface. Each is also a model that can be stored."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from picmesh.errors import BadInput
from picmesh.kernels import Floats, probability
from picmesh.v1.annotation_pb2 import Annotation
from picmesh.v1.service_pb2 import Vector
from picmesh.vectors import unpack_all
from picmesh_services.annotator.case_base import CaseBase
from picmesh_services.annotator.confabulation import CONCEPTS_KEPT, strongest
from picmesh_services.annotator.learning import Learned
from picmesh_services.annotator.lexicon import Lexicon, log_odds
from picmesh_services.annotator.names import Names
from picmesh_services.annotator.plugin import Source

MENTION = 3.0  # the log odds that a concept gains if the picture's own words name it
# Cataloguers list only some of what they see, so most of what scores SUGGESTED is in the picture.
SUGGESTED = 0.33
POSSIBLE = 0.02
MOST_POSSIBLE = 100

Stored = tuple[Mapping[str, NDArray[Any]], dict[str, Any]]
"""Arrays, and what is not numbers: see `picmesh.models`."""


class Seen(NamedTuple):
    """What there is to go by, of one picture."""

    vector: Vector
    annotation: Annotation


@dataclass(frozen=True)
class ByVector:
    """The default. It knows any word, and knows those of its lesson better."""

    lexicon: Lexicon
    vocabulary: Mapping[str, str]
    taught: Names = field(default_factory=lambda: Names([]))
    learned: Learned | None = None

    @cached_property
    def names(self) -> Names:
        """The concepts that it suggests. A taught "birds" takes the place of a listed "bird"."""
        return Names([*self.taught.all, *self._untaught(self.vocabulary)])

    def reads(self, picture: Seen) -> bool:
        return bool(picture.vector.values) and picture.vector.space == self.lexicon.space

    def scores(self, pictures: Sequence[Seen], names: Names) -> Floats:
        """Probabilities, shape (pictures, names)."""
        vectors = unpack_all(picture.vector for picture in pictures)
        texts = [picture.annotation.words for picture in pictures]
        heads, columns = self._listed if names is self.names else self._resolve(names)
        logits = log_odds(heads, vectors)
        if self.learned and columns:
            logits[:, [*columns]] += self.learned.evidence(vectors, texts)[:, [*columns.values()]]
        for row, words in zip(logits, texts, strict=True):
            row[names.mentioned(words)] += MENTION
        return probability(logits)

    def possible(self, scores: Floats) -> NDArray[np.intp]:
        """The concepts worth keeping, best first, from one picture's scores."""
        return strongest(scores * (scores >= self._floors), MOST_POSSIBLE)

    def aims(self, names: Names) -> Floats:
        """For each name, the direction in which its score grows. Shape (names, dimensions)."""
        heads, columns = self._resolve(names)
        if self.learned:
            heads[[*columns], :-1] += self.learned.slopes([*columns.values()])
        return heads[:, :-1]

    def fit(
        self, pictures: Sequence[Seen], names: Sequence[str], truth: NDArray[np.bool_]
    ) -> Stored:
        learned = Learned.fit(
            self._heads(names),
            self.lexicon.calibration.centre,
            unpack_all(picture.vector for picture in pictures),
            [picture.annotation.words for picture in pictures],
            truth,
        )
        parts = asdict(learned)
        about = {"words": parts.pop("words"), "space": self.lexicon.space}
        return {name: array.astype(np.float16) for name, array in parts.items()}, about

    def restored(self, arrays: Mapping[str, NDArray[Any]], about: dict[str, Any]) -> "ByVector":
        if about["space"] != self.lexicon.space:
            raise BadInput(f"the model was taught on vectors of {about['space']}")
        exact = {name: array.astype(np.float32) for name, array in arrays.items()}
        return replace(self, taught=Names(about["names"]), learned=Learned(about["words"], **exact))

    @cached_property
    def _listed(self) -> tuple[Floats, dict[int, int]]:
        return self._resolve(self.names)

    @cached_property
    def _floors(self) -> Floats:
        floors = np.full(len(self.names.all), POSSIBLE)
        if self.learned:
            floors[: len(self.taught.all)] = self.learned.floor
        return floors

    def _resolve(self, names: Names) -> tuple[Floats, dict[int, int]]:
        """The heads of `names`; and for the place of each taught one, its place in the lesson."""
        found = enumerate(map(self.taught.find, names.all))
        columns = {place: column for place, column in found if column is not None}
        heads = np.empty((len(names.all), len(self.lexicon.calibration.centre) + 1), np.float32)
        others = [place for place in range(len(heads)) if place not in columns]
        heads[others] = self._heads(self._untaught(names.all))
        if self.learned:
            heads[[*columns]] = self.learned.heads[[*columns.values()]]
        return heads, columns

    def _heads(self, names: Sequence[str]) -> Floats:
        return self.lexicon.heads([(name, self.vocabulary.get(name, "")) for name in names])

    def _untaught(self, names: Collection[str]) -> list[str]:
        return [name for name in names if self.taught.find(name) is None]


@dataclass(frozen=True)
class ByPaper:
    """The confabulation model. It knows only what it was taught."""

    sources: Collection[Source]
    recurrent: bool
    names: Names = field(default_factory=lambda: Names([]))
    cases: CaseBase | None = None

    def reads(self, picture: Seen) -> bool:
        return bool(picture.annotation.colours)

    def scores(self, pictures: Sequence[Seen], names: Names) -> Floats:
        """Shares of the belief, shape (pictures, names). A name that it does not know has none."""
        shares = np.zeros((len(pictures), len(self.names.all) + 1))
        if self.cases:
            for row, picture in zip(shares, pictures, strict=True):
                row[:-1] = self.cases.scores(
                    picture.annotation, self.sources, recurrent=self.recurrent
                )
        return shares[:, [-1 if n is None else n for n in map(self.names.find, names.all)]]

    def possible(self, scores: Floats) -> NDArray[np.intp]:
        return strongest(scores, CONCEPTS_KEPT)

    def fit(
        self, pictures: Sequence[Seen], names: Sequence[str], truth: NDArray[np.bool_]
    ) -> Stored:
        cases = CaseBase.of([picture.annotation for picture in pictures], truth)
        return cases.arrays, {"words": cases.words}

    def restored(self, arrays: Mapping[str, NDArray[Any]], about: dict[str, Any]) -> "ByPaper":
        return replace(self, names=Names(about["names"]), cases=CaseBase(about["words"], arrays))
