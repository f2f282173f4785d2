"""Learning concepts from examples, starting from what their names already say.

As in the paper, each source has its say and the odds are multiplied. The name gives the prior. The
picture's likeness to the examples corrects it. Its words can only add to that, so a picture without
any loses nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from picmesh import kernels
from picmesh.kernels import Floats, probability
from picmesh.lessons import spread_over_labels
from picmesh_services.annotator.confabulation import Indices, count_cases, count_holders
from picmesh_services.annotator.lexicon import log_odds
from picmesh_services.annotator.names import Numbering

MOST_EXAMPLES = 2500  # each costs every picture a dot product
SHARPNESS, PENALTY = 1.5, 0.02
# Average pictures that join every lesson as counter-examples. Without them, ten pictures of one dog
# would teach that everything is that dog.
BYSTANDERS = 100
RARE = -7.0  # the log odds of a concept about which nothing is known
# A name is trusted in full if it lifts the log odds of its own examples by this much.
TELLING_LIFT = 2.0


@dataclass(frozen=True)
class Learned:
    words: Sequence[str]
    heads: Floats
    """Shape (concepts, dimensions + 1): see `lexicon`."""
    centre: Floats
    examples: Floats
    """Shape (examples, dimensions): unit vectors, as seen from `centre`."""
    weights: Floats
    """Shape (examples, concepts)."""
    cues: Floats
    """Shape (words, concepts): the log odds that each word adds."""

    @classmethod
    def fit(
        cls,
        heads: Floats,
        centre: Floats,
        vectors: Floats,
        texts: Sequence[Sequence[str]],
        truth: NDArray[np.bool_],
    ) -> "Learned":
        """`centre` is an average picture, and `truth` has shape (pictures, concepts)."""
        heads = trusted(heads, centre, vectors, truth)
        kept = spread_over_labels(truth, MOST_EXAMPLES)
        seen = np.vstack([vectors[kept], np.tile(centre, (BYSTANDERS, 1))])
        labels = np.pad(truth[kept], ((0, BYSTANDERS), (0, 0)))
        examples = kernels.centred(seen, centre)
        kernel = kernels.similarity(examples, examples, SHARPNESS)
        weights = logistic(kernel, log_odds(heads, seen), labels, PENALTY)
        words = Numbering.of(texts, truth.shape[1], least=2)
        cues = word_cues([words(text) for text in texts], truth, len(words.words))
        return cls(words.words, heads, centre, examples, weights, cues)

    def evidence(self, vectors: Floats, texts: Sequence[Sequence[str]]) -> Floats:
        """What the examples add to the log odds of `heads`. Shape (pictures, concepts)."""
        likeness = kernels.similarity(
            kernels.centred(vectors, self.centre), self.examples, SHARPNESS
        )
        # Words that go together, such as "cat" and "kitten", are one piece of evidence.
        said = [self.cues[self._numbering(text)].max(axis=0, initial=0) for text in texts]
        return np.asarray(likeness @ self.weights + said)

    @property
    def floor(self) -> float:
        """The probability from which a concept is possible. Few examples cannot judge a low one."""
        return min(5 / (len(self.examples) - BYSTANDERS), 0.05)

    def slopes(self, concepts: list[int]) -> Floats:
        """Roughly how `evidence` grows with a picture's vector. Shape (concepts, dimensions)."""
        return self.weights[:, concepts].T @ self.examples

    @cached_property
    def _numbering(self) -> Numbering:
        return Numbering(self.words)


def trusted(heads: Floats, centre: Floats, vectors: Floats, truth: NDArray[np.bool_]) -> Floats:
    """Heads, weakened where they miss their own examples: a dog called Rex is no dinosaur."""
    lifts = (vectors - centre) @ heads[:, :-1].T
    trust = np.clip(lifts.mean(axis=0, where=truth) / TELLING_LIFT, 0, 1)[:, None]
    ignorant = np.append(np.zeros_like(centre), np.float32(RARE))
    return np.asarray(trust * heads + (1 - trust) * ignorant)


def logistic(kernel: Floats, prior: Floats, truth: NDArray[np.bool_], penalty: float) -> Floats:
    """Kernel logistic regression: weights such that `prior + kernel @ weights` are log odds.

    The loss never curves by more than 1/4. Newton's method with that bound in place of the Hessian
    needs one inverse for all concepts and steps, and Nesterov's momentum makes up for its caution.
    """
    inverse = np.linalg.inv(kernel / 4 + penalty * np.eye(len(kernel), dtype=kernel.dtype))
    state = np.stack([np.zeros_like(prior), prior])  # the weights, and the log odds they give
    velocity = np.zeros_like(state)
    for _ in range(25):
        weights, logits = state + 0.75 * velocity
        residual = truth - probability(logits) - penalty * weights
        step = inverse @ residual
        # The second row is `kernel @ step`, without the product.
        velocity = 0.75 * velocity + np.stack([step, 4 * (residual - penalty * step)])
        state += velocity
    fitted: Floats = state[0]
    return fitted


def word_cues(pictures: Sequence[Indices], truth: NDArray[np.bool_], words: int) -> Floats:
    """How much likelier each word makes each concept, in log odds, or 0 if it does not.

    One picture proves nothing, so one is taken from each count of a word with a concept.
    """
    together = count_cases(pictures, truth, words)
    expected = np.outer(count_holders(pictures, words), truth.mean(axis=0, dtype=np.float32))
    lift = (np.maximum(together - 1, 0) + 0.5) / (expected + 0.5)
    return np.log(np.maximum(lift, 1))
