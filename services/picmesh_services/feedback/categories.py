"""Sorting pictures into taught categories, by edge histogram or by vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picmesh import kernels, models
from picmesh.kernels import Floats
from picmesh_services.feedback.perceptron import Perceptron, fit_perceptron

EDGES = "edge histogram"
"""Stands where a vector has the name of its space."""

SHARPNESS, PENALTY = 3.0, 0.1
# Far from every example, kernel ridge gives 0 for all categories, and the picture gets none.
LEAST_MEMBERSHIP = 0.25
# The least `agreement`. Without it, two pictures in different categories could never meet.
DOUBT = 0.1


@dataclass(frozen=True)
class Categories:
    names: Sequence[str]
    space: str
    first: NDArray[Any]
    second: NDArray[Any]
    """The perceptron's two layers; or the examples' vectors, and their weights."""

    @classmethod
    def fit(cls, names: Sequence[str], space: str, features: Floats, truth: Floats) -> "Categories":
        """`features` has shape (pictures, dimensions), and `truth` (pictures, categories)."""
        if space == EDGES:
            network = fit_perceptron(features, truth)
            return cls(names, space, network.hidden, network.output)
        kernel = kernels.similarity(features, features, SHARPNESS)
        return cls(names, space, features, kernels.ridge(kernel, truth, PENALTY))

    @classmethod
    def load(cls, model: bytes, **expected: str) -> "Categories":
        arrays, about = models.load(model, **expected)
        first, second = (arrays[name].astype(np.float32) for name in ("first", "second"))
        return cls(about["names"], about["space"], first, second)

    def dump(self, **about: str) -> bytes:
        arrays: dict[str, Floats] = {"first": self.first.astype(np.float16), "second": self.second}
        return models.dump(arrays, names=self.names, space=self.space, **about)

    def memberships(self, features: Floats) -> Floats:
        """How far each picture belongs to each category, from 0 to 1."""
        if self.space == EDGES:
            outputs = Perceptron(self.first, self.second)(features)
        else:
            outputs = kernels.similarity(features, self.first, SHARPNESS) @ self.second
        return outputs.clip(0, 1)

    def best(self, memberships: Floats) -> str | None:
        """From one picture's memberships. The paper's partition leaves no picture out."""
        fits = self.space == EDGES or memberships.max() >= LEAST_MEMBERSHIP
        return self.names[int(memberships.argmax())] if fits else None


def agreement(candidates: Floats, wanted: Floats) -> Floats:
    """Soft partition: how far each candidate shares the categories of the `wanted` pictures.

    Both are memberships. Each picture that is marked relevant has a vote, so the marks can overrule
    an example that was put in the wrong category. The result is from DOUBT to 1.
    """
    votes = wanted.sum(axis=0)
    return np.asarray(DOUBT + (1 - DOUBT) * (candidates @ votes) / (votes.sum() or 1))
