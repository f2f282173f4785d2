"""The default method, taught: kernel ridge regression on labelled regions.

A region unlike every example keeps its untaught name, so a lesson about tractors and cows leaves
pictures of pizza as they were.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from picmesh.regions import Floats, Labels
from picmesh_services.region_classifier.cases import squared_distances
from picmesh_services.region_classifier.scene import Scene

# What a squared distance in appearance, and one between whole pictures, counts beside the regions'.
_APPEARANCE = 0.09
_PICTURE = 0.12
_RIDGE = 0.03
_RIDGE_UNLABELLED = 0.3  # a region outside every label may still be one that the user passed over
_BORROWED = 0.4  # see `Scene.smooth`
_PRIOR = 0.1  # what the untaught chances count beside the regression
_TRUSTED = (0.3, 0.7)  # sums of the regression, between which it takes over
_FAMILIAR = (0.66, 0.76)  # cosines to the nearest example, between which it overrules other classes


class Regions(NamedTuple):
    vectors: Floats
    appearances: Floats
    owners: Labels
    """Each region's row in `pictures`."""
    pictures: Floats

    @classmethod
    def of(cls, scenes: Sequence[Scene], rows: Labels | slice = slice(None)) -> "Regions":
        """Those `rows` of all the scenes' regions."""
        owners = np.repeat(np.arange(len(scenes)), [len(scene.areas) for scene in scenes])
        kept, owners = np.unique(owners[rows], return_inverse=True)
        return cls(
            np.vstack([scene.vectors for scene in scenes])[rows],
            np.vstack([scene.appearance for scene in scenes])[rows],
            owners,
            np.array([scenes[number].picture_vector for number in kept]),
        )

    def compare(self, others: "Regions") -> tuple[Floats, Floats]:
        """The Gaussian kernel, and the cosines of the vectors alone. Shapes are (own, others')."""
        cosines = self.vectors @ others.vectors.T
        settings = (self.pictures @ others.pictures.T)[self.owners][:, others.owners]
        unlike = squared_distances(self.appearances, others.appearances) / 2
        return np.exp(cosines - 1 + _PICTURE * (settings - 1) - _APPEARANCE * unlike), cosines


def fit(examples: Regions, targets: Floats) -> Floats:
    """A coefficient for each example and class. A row of `targets` is 0 for an unlabelled one."""
    similar, _ = examples.compare(examples)
    ridges = np.where(targets.any(axis=1), _RIDGE, _RIDGE_UNLABELLED)
    similar[np.diag_indices_from(similar)] += ridges
    return np.linalg.solve(similar, targets.astype(similar.dtype))


def predict(scene: Scene, examples: Regions, coefficients: Floats, untaught: Floats) -> Floats:
    """The chances of the taught classes, given what they were untaught. Shapes are (regions,
    classes). A row sums to less than 1 as far as the region is something else."""
    similar, cosines = Regions.of([scene]).compare(examples)
    raw = scene.smooth(similar @ coefficients, _BORROWED).clip(0)
    sharp = (raw + _PRIOR * untaught) ** 2 + 1e-12
    strange = np.interp(cosines.max(axis=1), _FAMILIAR, (1, 0))
    other = strange * (1 - untaught.sum(axis=1))
    trust = np.interp(raw.sum(axis=1), _TRUSTED, (0, 1)) * (1 - other)
    return np.asarray(sharp * (trust / sharp.sum(axis=1))[:, None])
