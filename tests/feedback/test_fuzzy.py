import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from picmesh_services.feedback import fuzzy


def column(*values):
    return np.array(values, float)[:, None]


def test_membership_is_an_s_through_the_mean():
    membership = fuzzy.s_membership(column(0, 1, 2, 3, 4))
    assert membership.ravel().tolist() == [0, 0.125, 0.5, 0.875, 1]


def test_ambiguity_is_the_share_of_samples_at_the_crossover():
    assert fuzzy.ambiguity(column(0.1, 0.1, 0.1)) == pytest.approx(1)
    assert fuzzy.ambiguity(column(0, 1, 1, 2)) == pytest.approx(0.5)
    assert fuzzy.ambiguity(column(0, 0, 2, 2)) == pytest.approx(0)


def test_a_feature_that_separates_the_marks_has_a_low_index():
    spread = column(0, 1, 1, 2)
    relevant, irrelevant = np.hstack([spread, spread]), np.hstack([spread + 50, spread])
    separating, useless = fuzzy.evaluation_index(relevant, irrelevant)
    assert useless == pytest.approx(0.5)
    assert separating < 0.1
    assert fuzzy.feature_weights(relevant, irrelevant, inverse=False).argmax() == 1
    assert fuzzy.feature_weights(relevant, irrelevant, inverse=True).argmax() == 0


def test_distances_are_weighted():
    found = fuzzy.distances(np.zeros(2), np.array([[3.0, 2], [0, 1]]), np.array([1.0, 4]))
    assert found.tolist() == [5, 2]


marks = arrays(float, st.tuples(st.integers(0, 5), st.just(3)), elements=st.floats(0, 1))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(marks, marks, st.booleans())
def test_any_marks_give_positive_weights_with_a_mean_of_one(relevant, irrelevant, inverse):
    weights = fuzzy.feature_weights(relevant, irrelevant, inverse=inverse)
    assert (weights > 0).all()
    assert weights.mean() == pytest.approx(1)
