"""The default method, taught: kernel ridge regression on labelled regions.

Its answer fades with distance from them, and the untaught answer fills what is left. So a lesson
about tractors leaves pictures of pizza as they were.
"""

import numpy as np

from picmesh.regions import Floats
from picmesh_services.region_classifier.cases import squared_distances
from picmesh_services.region_classifier.scene import Scene

_APPEARANCE = 0.3
_WIDTH = 1.0
_RIDGE = 0.1
_RIDGE_UNLABELLED = 1.0  # a region outside every label may still be one that the user passed over
_TRUSTED = (0.3, 0.7)


def features(scene: Scene) -> Floats:
    return np.hstack([scene.vectors, _APPEARANCE * scene.appearance])


def fit(points: Floats, targets: Floats) -> Floats:
    """A coefficient for each point and class. A row of `targets` is 0 for an unlabelled region."""
    similar = _kernel(points, points)
    similar[np.diag_indices_from(similar)] += np.where(
        targets.any(axis=1), _RIDGE, _RIDGE_UNLABELLED
    )
    return np.linalg.solve(similar, targets.astype(similar.dtype))


def predict(scene: Scene, points: Floats, coefficients: Floats) -> Floats:
    """The chances of the taught classes, shape (regions, classes). A row sums to at most 1."""
    raw = scene.smooth(_kernel(features(scene), points) @ coefficients).clip(0)
    sharp = raw**2 + 1e-12
    trust = np.interp(raw.sum(axis=1), _TRUSTED, (0, 1))
    return np.asarray(sharp * (trust / sharp.sum(axis=1))[:, None])


def _kernel(some: Floats, others: Floats) -> Floats:
    return np.exp(-_WIDTH * squared_distances(some, others))
