"""Multiple decision trees (Amit and Geman), as arrays: only growing them needs scikit-learn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picmesh_services.photo_classifier.measures import Floats

_TREES = 48
_DEPTH = 9


@dataclass(frozen=True)
class Trees:
    """Each array has one row for each node of every tree. A leaf is its own child."""

    tests: NDArray[np.int8]
    thresholds: Floats
    children: NDArray[np.int32]
    """Shape (nodes, 2): where to go with a score up to the threshold, and with one above it."""
    shares: Floats
    """Of photographs, among the pictures that came to the node."""
    roots: NDArray[np.int32]
    """One for each tree."""

    def __call__(self, scores: Floats) -> float:
        """The mean of the trees' beliefs that a picture with these scores is a photograph."""
        nodes = self.roots
        for _ in range(_DEPTH):
            above = scores[self.tests[nodes]] > self.thresholds[nodes]
            nodes = self.children[nodes, above.astype(np.intp)]
        return float(self.shares[nodes].mean())


def grow(scores: Floats, is_photo: NDArray[np.bool_]) -> Trees:
    """From `scores`, shape (pictures, tests). Each node picks among a few tests drawn at random."""
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        _TREES, max_depth=_DEPTH, min_samples_leaf=2, class_weight="balanced", random_state=0
    )
    trees = [estimator.tree_ for estimator in forest.fit(scores, is_photo).estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for tree, root in zip(trees, roots, strict=True):
        below = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(below < 0, np.arange(tree.node_count)[:, None], below))
    return Trees(
        tests=np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.int8),
        thresholds=np.concatenate([tree.threshold for tree in trees], dtype=np.float32),
        children=np.concatenate(children).astype(np.int32),
        shares=np.concatenate([tree.value[:, 0, 1] for tree in trees], dtype=np.float32),
        roots=roots.astype(np.int32),
    )
