"""The paper's classifiers: Bayesian for the geometry, nearest neighbour for the texture."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

from picmesh import models
from picmesh_services.structure_analyzer.levels import NONE
from picmesh_services.structure_analyzer.lines import Floats

LEAST_EXAMPLES = 4
"""Of a level: fewer cannot span three dimensions."""

# Pictures without a single U junction would make a covariance singular.
_LEAST_VARIANCE = 1e-4


@dataclass(frozen=True)
class Features:
    """What the classifiers see of a picture. A texture that was not measured is empty."""

    geometry: Floats
    """Shape (3,)."""
    picture_texture: Floats
    """Shape (16,)."""
    region_texture: Floats
    """Shape (16,). All 0 where there is no region."""

    def pack(self) -> bytes:
        return models.dump(asdict(self))

    @classmethod
    def unpack(cls, packed: bytes) -> "Features":
        return cls(**models.load(packed)[0])


@dataclass(frozen=True)
class PaperClassifiers:
    levels: list[str]
    means: Floats
    """Of each level's geometry, shape (levels, 3)."""
    covariances: Floats
    textures: Floats
    """Of each example, in the whole picture and in its region. Shape (2, examples, 16)."""
    answers: NDArray[np.uint8]
    """Each example's place in `levels`."""

    @classmethod
    def train(cls, examples: Sequence[Features], labels: Sequence[str]) -> "PaperClassifiers":
        """A Gaussian for each level, by maximum likelihood."""
        levels, answers = np.unique(labels, return_inverse=True)
        geometry = np.array([example.geometry for example in examples])
        members = [geometry[answers == place] for place in range(len(levels))]
        covariances = [np.cov(rows.T, bias=True) + _LEAST_VARIANCE * np.eye(3) for rows in members]
        return cls(
            levels.tolist(),
            means=np.array([rows.mean(axis=0) for rows in members]),
            covariances=np.array(covariances, np.float32),
            textures=np.stack([[e.picture_texture, e.region_texture] for e in examples], axis=1),
            answers=answers.astype(np.uint8),
        )

    @classmethod
    def load(cls, model: bytes) -> "PaperClassifiers":
        arrays, about = models.load(model, method="paper")
        return cls(about["levels"], **arrays)

    def dump(self) -> bytes:
        arrays = asdict(self)
        levels = arrays.pop("levels")
        return models.dump(arrays, method="paper", levels=levels)

    def by_geometry(self, geometry: Floats) -> str:
        """The likeliest level. Priors are equal, as the paper's ten examples of each make them."""
        offsets = geometry - self.means
        distances = np.einsum("li,lij,lj->l", offsets, np.linalg.inv(self.covariances), offsets)
        return self.levels[np.argmin(distances + np.linalg.slogdet(self.covariances).logabsdet)]

    def votes(self, features: Features) -> dict[str, str]:
        """The level by each of the three features."""
        textures = np.array([features.picture_texture, features.region_texture])
        nearest = np.linalg.norm(self.textures - textures[:, None], axis=2).argmin(axis=1)
        in_picture, in_region = (self.levels[answer] for answer in self.answers[nearest])
        return {
            "geometry": self.by_geometry(features.geometry),
            "picture_texture": in_picture,
            # No region is no man-made object, whichever example also had none.
            "region_texture": in_region if features.region_texture.any() else NONE,
        }
