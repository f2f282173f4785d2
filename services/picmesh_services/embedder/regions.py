"""A vector for each region of a picture, from the tokens that its one pass has left."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from picmesh.regions import Floats, Labels, cell_overlaps
from picmesh_services.embedder.model import GRID

_HEED_FLOOR = 0.1


class Tokens(NamedTuple):
    """The image tower's last tokens, under the names of its outputs."""

    tokens: NDArray[np.float32]
    """Shape (count, WIDTH)."""
    owners: Labels
    """The token that each patch has been merged into, shape (PATCHES,)."""
    heed: NDArray[np.float32]
    """The pooling head's attention to each token, whatever its size. Shape (count,), mean 1."""


def region_vectors(last: Tokens, labels: Labels, projection: Floats) -> Floats:
    """Shape (regions, WIDTH): a mean of each region's tokens, projected to where texts are.

    The tokens that the pooling head attends to speak for the whole picture, and the model parks
    them in any plain background. So here the weights run against that attention.
    """
    shares = cell_overlaps(labels, last.owners.reshape(GRID, GRID), len(last.tokens))
    weights = shares.astype(np.float32) / (last.heed + _HEED_FLOOR)
    means = weights @ last.tokens / weights.sum(axis=1, keepdims=True)
    return np.asarray(means @ projection[:-1] + projection[-1])
