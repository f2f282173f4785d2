"""Reading the labels of a lesson, for services that learn from whole pictures."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Example, Subject
from picmesh.words import fold


def label_names(example: Example) -> list[str]:
    return [name for label in example.labels for name in label.names]


def labelled(
    examples: Iterable[Example], meanings: Mapping[str, set[str]]
) -> list[tuple[Subject, set[str]]]:
    """For fixed classes: each picture, with those that the `meanings` of all its labels allow.

    Other labels are passed over, since a library's keywords are mostly about something else. So
    is a picture whose labels contradict each other.
    """
    lesson = []
    for example in examples:
        names = (name.strip().casefold() for name in label_names(example))
        allowed = [meanings[name] for name in names if name in meanings]
        if allowed and (classes := set.intersection(*allowed)):
            lesson.append((example.subject, classes))
    if not lesson:
        raise BadInput(f"No picture has one of these labels: {', '.join(meanings)}.")
    return lesson


def label_table(examples: Sequence[Example], most: int) -> tuple[list[str], NDArray[np.bool_]]:
    """For open classes: the `most` commonest names, and who has each, shape (examples, names).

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
