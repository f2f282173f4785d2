"""Retrieval by concept from example pictures (the paper's section 4.2), and its measure."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from picmesh.kernels import Floats
from picmesh_services.annotator.confabulation import CONCEPTS_KEPT


def topic_similarity(picture: Mapping[str, float], topic: Sequence[Mapping[str, float]]) -> float:
    """Scores are multiplied concept by concept and added, and the example that fits best decides.

    Each mapping gives the scores of concepts, best first. The result is scaled to at most 1, by a
    factor that depends only on the topic.
    """
    leading = [list(example.items())[:CONCEPTS_KEPT] for example in topic]
    sums = (sum(score * picture.get(name, 0) for name, score in each) for each in leading)
    most = max((sum(score for _, score in each) for each in leading), default=0)
    return max(sums) / most if most else 0


def mean_average_precision(truth: NDArray[np.bool_], scores: Floats) -> float:
    """Over the concepts that some picture has. Both have shape (pictures, concepts).

    A picture that scores 0 is not retrieved.
    """
    order = np.argsort(-scores, axis=0, kind="stable")
    found = np.take_along_axis(truth & (scores > 0), order, axis=0)
    precisions = found.cumsum(axis=0) / np.arange(1, len(found) + 1)[:, None]
    present = truth.any(axis=0)
    return float(np.mean((precisions * found).sum(axis=0)[present] / truth.sum(axis=0)[present]))
