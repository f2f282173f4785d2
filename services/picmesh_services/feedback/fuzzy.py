"""Feature weights from the fuzzy feature evaluation index (Kundu and Chowdhury, section II.B).

Samples are arrays of shape (pictures, features). Every feature is judged on its own.
"""

import numpy as np

from picmesh.kernels import Floats

# Two samples always lie at the ends of their own range, and so have no entropy at all.
_LEAST_ENTROPY = 0.05


def s_membership(samples: Floats) -> Floats:
    """Zadeh's S function, with its crossover at the mean and the farthest sample at 0 or 1."""
    offsets = samples - samples.mean(axis=0)
    reach = np.abs(offsets).max(axis=0)
    # Rounding leaves the mean of equal samples a little off, which must not count as a spread.
    position = np.divide(offsets, reach, out=np.zeros_like(offsets), where=reach > 1e-6)
    tail = (1 - np.abs(position)) ** 2 / 2
    return np.asarray(np.where(position < 0, tail, 1 - tail))


def ambiguity(samples: Floats) -> Floats:
    """Equation 5: fuzzy entropy, from 1 if all lie at the mean to 0 if all lie at the ends."""
    membership = s_membership(samples)
    shares = np.stack([membership, 1 - membership])
    shannon = -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=0)
    entropy: Floats = shannon.mean(axis=0)
    return entropy


def evaluation_index(relevant: Floats, irrelevant: Floats) -> Floats:
    """Equation 6: low for a feature on which each set is compact and the two lie apart."""
    between, *within = (
        np.maximum(ambiguity(samples), _LEAST_ENTROPY)
        for samples in (np.concatenate([relevant, irrelevant]), relevant, irrelevant)
    )
    return np.asarray(between / sum(within))


def feature_weights(relevant: Floats, irrelevant: Floats, *, inverse: bool) -> Floats:
    """Equation 7, scaled to a mean of 1. Without both kinds of mark, all features weigh alike.

    The paper weighs by the index squared, although it calls a low index good. `inverse` divides
    by that square instead.
    """
    if not (len(relevant) and len(irrelevant)):
        return np.ones(relevant.shape[1])
    weights = evaluation_index(relevant, irrelevant) ** (-2 if inverse else 2)
    return weights / float(weights.mean())


def distances(query: Floats, candidates: Floats, weights: Floats) -> Floats:
    """Weighted Euclidean distances, shape (candidates,)."""
    return np.sqrt((candidates - query) ** 2 @ weights)


def closeness(
    candidates: Floats, examples: Floats, relevant: Floats, irrelevant: Floats, *, inverse: bool
) -> Floats:
    """How near each candidate is to the query, from 0 to 1, under the weights that the marks give.

    The paper's query is always an example. After words, the relevant pictures stand in for it, and
    if there are none, the farther from the irrelevant ones the better.
    """
    weights = feature_weights(relevant, irrelevant, inverse=inverse)
    query = next(samples for samples in (examples, relevant, irrelevant) if len(samples))
    nearness = np.exp(-distances(query.mean(axis=0), candidates, weights))
    return 1 - nearness if query is irrelevant else nearness
