"""The classifier that starts from prompts, and the lessons that correct it."""

import numpy as np
import pytest

from picmesh.errors import BadInput
from picmesh.lessons import labelled
from picmesh.prompted import PromptedClassifier
from picmesh.v1.service_pb2 import Example, Label

X, Y, Z, W = np.eye(4, dtype=np.float32)
UNTAUGHT = PromptedClassifier.from_prompts(
    "space", {"a": 5 * np.array([X, Y]), "b": 5 * Z[None], "c": 5 * W[None]}, np.zeros(4, "f4")
)


def test_a_class_is_any_of_its_prompts():
    total = np.exp(5) + 3
    expected = {"a": (np.exp(5) + 1) / total, "b": 1 / total, "c": 1 / total}
    assert UNTAUGHT(X) == pytest.approx(expected, 1e-5)
    assert UNTAUGHT(Y) == pytest.approx(expected, 1e-5)


def test_a_lesson_changes_pictures_like_its_own_and_no_others():
    taught = UNTAUGHT.corrected(np.array([Y] * 3), [{"b"}] * 3, penalty=0.01)
    taught = PromptedClassifier.load(taught.dump(), space="space")
    assert min(taught(Y)["b"], taught(X)["a"], taught(W)["c"]) > 0.9


def test_a_vague_label_leaves_the_choice_to_the_prompts():
    between = (X + 0.7 * Z + 0.2 * W)[None]
    shares = UNTAUGHT.corrected(between, [{"b", "c"}], penalty=0.01)(between[0])
    assert shares["b"] > 0.9 > 0.05 > shares["a"]


def test_labels_narrow_each_other_and_strange_ones_are_passed_over():
    meanings = {"pet": {"cat", "dog"}, "cat": {"cat"}, "dog": {"dog"}}
    names = [["Pet", "1990"], ["pet", " cat"], ["cat", "dog"], ["beach"]]
    examples = [Example(labels=[Label(names=each)]) for each in names]
    assert [classes for _, classes in labelled(examples, meanings)] == [{"cat", "dog"}, {"cat"}]
    with pytest.raises(BadInput, match="pet, cat, dog"):
        labelled(examples[2:], meanings)
