"""Case-based reasoning: Rowe and Frew (1997), section 3.1."""

import numpy as np

from picmesh.regions import Floats, Labels

_ROUNDS = 2
_TRIALS = 500  # cases that each change of a weight is tried on


def squared_distances(some: Floats, others: Floats) -> Floats:
    """Shape (len(some), len(others))."""
    lengths = [np.einsum("nd,nd->n", points, points) for points in (some, others)]
    return np.asarray(lengths[0][:, None] + lengths[1] - 2 * some @ others.T)


def nearest(statistics: Floats, cases: Floats, weights: Floats) -> Labels:
    """The index of the closest case for each row of `statistics`."""
    return np.asarray(squared_distances(statistics * weights, cases * weights).argmin(axis=1))


def adjust_weights(cases: Floats, classes: Labels, pictures: Labels) -> Floats:
    """Start from the reciprocals of the standard deviations, then halve or double each weight if
    more cases are then named rightly by those of other pictures. The paper did this by hand."""
    deviations = cases.std(axis=0)
    weights = 1 / np.where(deviations > 0, deviations, np.inf)
    tried = slice(None, None, len(cases) // _TRIALS + 1)
    distances = squared_distances(cases[tried] * weights, cases * weights).astype(np.float32)
    distances[pictures[tried, None] == pictures] = np.inf

    def right(distances: Floats) -> int:
        return int((classes[distances.argmin(axis=1)] == classes[tried]).sum())

    for statistic in list(range(len(weights))) * _ROUNDS:
        column = (cases[:, statistic] * weights[statistic]).astype(np.float32)
        share = np.square(column[tried, None] - column)
        options = {factor: distances + (factor**2 - 1) * share for factor in (1, 0.5, 2)}
        best = max(options, key=lambda factor: right(options[factor]))
        weights[statistic] *= best
        distances = options[best]
    return weights
