"""A classifier of vectors that starts from words, and that labels then correct.

Words alone generalise well but put the borders between classes in slightly wrong places. A few
hundred labels alone learn their own sources. So a class's logit is how well the vector fits any of
the class's prompts, plus a linear term that is fitted under a penalty and is 0 without labels.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picmesh import models

Floats = NDArray[np.float32]

# The constant input. It is small, so that a lesson moves the pictures like its own before all.
_BIAS = 0.2


@dataclass(frozen=True)
class PromptedClassifier:
    """Its features are a vector of `space`, followed by any others, on a like scale."""

    space: str
    classes: list[str]
    prompts: Floats
    """Shape (prompts, dimensions), class by class. Their length is the inverse temperature."""
    counts: NDArray[np.int64]
    """How many prompts each class has."""
    centre: Floats
    """The features of an average picture. Without it, any lesson would shift every picture."""
    weights: Floats
    """Shape (features + 1, classes). The last row is the bias."""

    @classmethod
    def from_prompts(
        cls, space: str, prompts: Mapping[str, Floats], centre: Floats
    ) -> "PromptedClassifier":
        counts = np.array([len(rows) for rows in prompts.values()])
        weights = np.zeros((len(centre) + 1, len(prompts)), np.float32)
        return cls(
            space, list(prompts), np.concatenate([*prompts.values()]), counts, centre, weights
        )

    @classmethod
    def load(cls, model: bytes, **expected: Any) -> "PromptedClassifier":
        arrays, about = models.load(model, **expected)
        arrays["prompts"] = arrays["prompts"].astype(np.float32)
        return cls(about["space"], about["classes"], **arrays)

    def dump(self, **about: Any) -> bytes:
        arrays: dict[str, NDArray[Any]] = {
            "prompts": self.prompts.astype(np.float16),
            "counts": self.counts,
            "centre": self.centre,
            "weights": self.weights,
        }
        return models.dump(arrays, space=self.space, classes=self.classes, **about)

    def __call__(self, features: Floats) -> dict[str, float]:
        """Each class's probability for one picture."""
        shares = np.exp(_log_softmax(self._logits(features[None])))[0]
        return dict(zip(self.classes, shares.tolist(), strict=True))

    def corrected(
        self, features: Floats, labels: Sequence[Collection[str]], penalty: float
    ) -> "PromptedClassifier":
        """Fitted to `features`, shape (pictures, features), starting from what it knows.

        A picture is of one of the classes in its label, so a label may be as vague as "a graphic".
        `penalty` is the precision of a Gaussian prior on the change in each weight.
        """
        from scipy.optimize import minimize  # Heavy, and only a lesson needs it.

        known, inputs = self._logits(features), self._inputs(features).astype(np.float64)
        ruled_out = np.array([[name not in label for name in self.classes] for label in labels])

        def cost(flat: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            change = flat.reshape(self.weights.shape)
            said = _log_softmax(known + inputs @ change)
            allowed = np.where(ruled_out, -np.inf, said)
            gradient = inputs.T @ (np.exp(said) - np.exp(_log_softmax(allowed))) + penalty * change
            log_likelihood = np.logaddexp.reduce(allowed, axis=1).sum()
            return penalty * (flat @ flat) / 2 - log_likelihood, gradient.ravel()

        best = minimize(cost, np.zeros(self.weights.size), jac=True, method="L-BFGS-B").x
        return replace(self, weights=self.weights + best.reshape(self.weights.shape).astype("f4"))

    def _inputs(self, features: Floats) -> Floats:
        return np.column_stack([features - self.centre, np.full(len(features), _BIAS, np.float32)])

    def _logits(self, features: Floats) -> Floats:
        fits = features[:, : self.prompts.shape[1]] @ self.prompts.T
        by_class = np.logaddexp.reduceat(fits, self.counts.cumsum() - self.counts, axis=1)
        return np.asarray(by_class + self._inputs(features) @ self.weights, np.float32)


def _log_softmax(logits: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
