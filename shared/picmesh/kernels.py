"""Kernels on unit vectors, for learning from few examples."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]


def similarity(rows: Floats, columns: Floats, sharpness: float) -> Floats:
    """The Gaussian kernel between two sets of unit vectors, shape (rows, columns)."""
    kernel: Floats = np.exp(sharpness * (rows @ columns.T - 1))
    return kernel


def unit(vectors: Floats) -> Floats:
    """Scaled to a length of 1 along the last axis. A vector of zeros stays as it is."""
    lengths: Floats = np.sqrt((vectors**2).sum(axis=-1, keepdims=True))
    units: Floats = vectors / lengths.clip(1e-6)
    return units


def centred(vectors: Floats, centre: Floats) -> Floats:
    """Unit vectors from `centre`. An encoder's vectors all lie in a narrow cone; these do not."""
    return unit(vectors - centre)


def probability(log_odds: Floats) -> Floats:
    """The logistic function, in a form that cannot overflow."""
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)


def ridge(kernel: Floats, targets: Floats, penalty: float) -> Floats:
    """Kernel ridge regression. A prediction is a vector's kernel with the examples, times this."""
    return np.linalg.solve(kernel + penalty * np.eye(len(kernel), dtype=kernel.dtype), targets)


def nuisances(samples: Floats, variance: float, count: int) -> Floats:
    """The `count` directions in which `samples` vary most, for `damped`. Shape (count, dimensions).

    Damping them whitens the samples, short of directions that vary by much less than `variance`.
    """
    variances, axes = np.linalg.eigh(np.cov(samples.T))
    kept = (1 + variances[-count:] / variance) ** -0.5
    return np.asarray((axes[:, -count:] * np.sqrt(1 - kept)).T, np.float32)


def damped(vectors: Floats, directions: Floats) -> Floats:
    """Shrunk along each of `directions`, from `nuisances`, by the square of its length."""
    return vectors - vectors @ directions.T @ directions
