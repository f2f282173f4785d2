"""The default method, taught: kernel ridge regression on labelled regions.

A region unlike every example keeps its untaught name, so a lesson about tractors and cows leaves
pictures of pizza as they were.
"""

import numpy as np

from picmesh.regions import Floats
from picmesh_services.region_classifier.cases import squared_distances
from picmesh_services.region_classifier.scene import Scene

_APPEARANCE = 0.3
_WIDTH = 0.5
_RIDGE = 0.03
_RIDGE_UNLABELLED = 0.3  # a region outside every label may still be one that the user passed over
_PRIOR = 0.15
_TRUSTED = (0.3, 0.7)  # sums of the regression, between which it takes over
_FAMILIAR = (0.66, 0.76)  # cosines to the nearest example, between which it overrules other classes


def features(scene: Scene) -> Floats:
    return np.hstack([scene.vectors, _APPEARANCE * scene.appearance])


def fit(points: Floats, targets: Floats, dimensions: int) -> Floats:
    """A coefficient for each point and class. A row of `targets` is 0 for an unlabelled region."""
    vectors, appearances = np.hsplit(points, [dimensions])
    similar = _kernel(vectors @ vectors.T, appearances, appearances)
    similar[np.diag_indices_from(similar)] += np.where(
        targets.any(axis=1), _RIDGE, _RIDGE_UNLABELLED
    )
    return np.linalg.solve(similar, targets.astype(similar.dtype))


def predict(scene: Scene, points: Floats, coefficients: Floats, untaught: Floats) -> Floats:
    """The chances of the taught classes, given what they were untaught. Shapes are (regions,
    classes). A row sums to less than 1 as far as the region is something else."""
    dimensions = scene.vectors.shape[1]
    cosines = scene.vectors @ points[:, :dimensions].T
    raw = _kernel(cosines, scene.appearance * _APPEARANCE, points[:, dimensions:]) @ coefficients
    raw = scene.smooth(raw).clip(0)
    sharp = (raw + _PRIOR * untaught) ** 2 + 1e-12
    strange = np.interp(cosines.max(axis=1), _FAMILIAR, (1, 0))
    trust = np.interp(raw.sum(axis=1), _TRUSTED, (0, 1)) * (
        1 - strange * (1 - untaught.sum(axis=1))
    )
    return np.asarray(sharp * (trust / sharp.sum(axis=1))[:, None])


def _kernel(cosines: Floats, appearances: Floats, others: Floats) -> Floats:
    return np.exp(-_WIDTH * (2 - 2 * cosines + squared_distances(appearances, others)))
