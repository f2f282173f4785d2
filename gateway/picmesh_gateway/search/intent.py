"""What a query is after, from its words, its examples and what services make of them. Pure."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picmesh.v1.service_pb2 import Boost, Interpretation, Space, Vector
from picmesh.vectors import unpack
from picmesh_gateway.search.fusion import GOOD_WITHOUT_VECTORS
from picmesh_gateway.search.terms import Terms, find_terms

# Cosines between two pictures spread about three times as far as those between words and a picture.
EXAMPLE_WEIGHT_BESIDE_WORDS = 0.3
# Most pictures have no caption that could hold a negated word, so it also steers the content.
AVOIDANCE = 0.4
# A picture that suits two wishes at once suits each a little less than its best matches do.
COMPROMISE = 0.8


@dataclass(frozen=True)
class Intent:
    terms: Terms
    vector: NDArray[np.float32] | None = None
    good: float = -math.inf
    """The score from which a match is a good one."""
    boosts: Sequence[Boost] = ()

    @property
    def ranks(self) -> bool:
        return self.vector is not None or bool(self.terms.runs)

    @property
    def is_stated(self) -> bool:
        """Whether the user gave words or an example. If not, all that pass are good matches."""
        return self.good > -math.inf


def form_intent(
    text: str,
    wanted: Sequence[Interpretation],
    unwanted: Sequence[Interpretation],
    examples: Sequence[Vector],
    filters: Sequence[Interpretation],
    space: Space,
) -> Intent:
    """`wanted` and `unwanted` are the readings of the words, and of the negated words."""

    def usable(readings: Sequence[Interpretation]) -> list[Interpretation]:
        return [r for r in readings if r.vector.values and r.vector.space == space.name]

    terms = find_terms(text, [name for reading in wanted for name in reading.names])
    boosts = [boost for reading in wanted for boost in reading.boosts]
    wishes = [(unpack(reading.vector), reading.good) for reading in usable(wanted)]
    if examples:
        weight = EXAMPLE_WEIGHT_BESIDE_WORDS if wishes else 1
        mean = np.mean([unpack(example) for example in examples], axis=0)
        wishes.append((weight * mean, weight * space.alike * float(np.linalg.norm(mean))))
    if wishes:
        wishes += [(-AVOIDANCE * unpack(r.vector), 0) for r in usable(unwanted) if not r.names]
        vectors, thresholds = zip(*wishes, strict=True)
        good = sum(thresholds) * (COMPROMISE if len(wishes) > 1 else 1)
        return Intent(terms, np.sum(vectors, axis=0, dtype=np.float32), good, boosts)
    if terms.runs:
        return Intent(terms, None, GOOD_WITHOUT_VECTORS, boosts)
    aims = [unpack(reading.vector) for reading in usable(filters)]
    return Intent(terms, np.mean(aims, axis=0) if aims else None)
