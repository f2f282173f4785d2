"""Reads a lesson for a service whose classes are whatever the user's labels name."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from picmesh.v1.service_pb2 import Example
from picmesh.words import fold


def label_names(example: Example) -> list[str]:
    return [name for label in example.labels for name in label.names]


def label_table(examples: Sequence[Example], most: int) -> tuple[list[str], NDArray[np.bool_]]:
    """The `most` commonest names, and which examples have each, shape (examples, names).

    Names that differ only in case or accents are one name, in its commonest spelling.
    """
    spellings: dict[str, str] = {}
    for name, _ in Counter(n for example in examples for n in label_names(example)).most_common():
        spellings.setdefault(fold(name), name)
    columns = {folded: n for n, folded in enumerate(sorted(list(spellings)[:most]))}
    truth = np.zeros((len(examples), len(columns)), bool)
    for row, example in zip(truth, examples, strict=True):
        row[[columns[name] for name in map(fold, label_names(example)) if name in columns]] = True
    return [spellings[folded] for folded in columns], truth


def spread_over_labels(truth: NDArray[np.bool_], most: int) -> NDArray[np.intp]:
    """At most `most` rows of `truth`: each label's first example, then its second, and so on."""
    turns = np.full(len(truth), len(truth))
    for column in truth.T:
        turns[column] = np.minimum(turns[column], np.arange(column.sum()))
    return np.sort(np.argsort(turns, kind="stable")[:most])
