from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from picmesh_services.annotator import confabulation as paper
from picmesh_services.annotator.confabulation import Cases


def floats(*values):
    return np.array(values, float)


def test_cases_count_the_pictures_of_each_concept():
    pictures = [np.array([0, 1]), np.array([0]), np.array([2])]
    truth = np.array([[1, 0], [1, 1], [0, 1]], bool)
    assert paper.count_cases(pictures, truth, 3).tolist() == [[2, 1], [1, 0], [0, 1]]


def test_strongest_leaves_out_what_is_absent():
    assert paper.strongest(np.array([0, 5, 9, 0, 1]), 4).tolist() == [2, 1, 4]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(arrays(float, st.tuples(st.integers(0, 6), st.just(2)), elements=st.floats(0, 9)))
def test_combination_sums_equal_listing_every_combination(matches):
    for size, found in enumerate(paper.combination_sums(matches, 3)[1:], 1):
        listed = sum((np.prod(rows, axis=0) for rows in combinations(matches, size)), np.zeros(2))
        assert found == pytest.approx(listed)


def test_a_relaxed_run_enters_below_the_top_of_the_strict_one():
    strict, loose = floats(10, 8, 4, 2, 0, 0), floats(99, 0, 0, 0, 60, 15)
    joined = paper.relax([strict, loose], cut=0.5)
    assert joined == pytest.approx([10, 8, 4, 2, 8, 2], rel=0.01)
    assert joined[4] < joined[1]


def test_a_relaxed_run_stands_alone_if_the_strict_one_finds_nothing():
    assert paper.relax([floats(0, 0), floats(1, 3), floats(5, 5)], cut=0.3).tolist() == [1, 3]


def test_red_and_round_together_outweigh_a_strong_red():
    apple_and_blood = Cases(np.array([[2.0, 10], [2, 0]]), sizes=floats(10, 10))
    tags, idf = np.array([0, 1]), np.ones(2)
    assert paper.tag_scores(apple_and_blood, tags, idf, recurrent=False).argmax() == 1
    assert paper.tag_scores(apple_and_blood, tags, idf, recurrent=True).argmax() == 0


def test_recurrence_finds_a_concept_that_lacks_one_weak_visual_word():
    counts = np.full((18, 2), 4.0)
    counts[17, 1] = 0
    cases, weights = Cases(counts, floats(8, 8)), np.arange(18.0, 0, -1)
    strict = paper.word_scores(cases, weights, recurrent=False)
    assert strict == pytest.approx([(0.5 * np.log(8)) ** 18, 0])
    first, second = paper.word_scores(cases, weights, recurrent=True)
    assert first > second > 0


def test_a_picture_without_key_points_has_no_visual_score():
    cases = Cases(np.ones((3, 2)), floats(8, 8))
    assert not paper.word_scores(cases, np.zeros(3), recurrent=True).any()


def test_colours_add_the_logarithms_of_their_frequencies():
    cases = Cases(np.array([[9.0, 0], [9, 1], [0, 50]]), floats(9, 50))
    assert paper.colour_scores(cases, np.array([700, 300, 0])) == pytest.approx(np.log([100, 2]))


def test_a_silent_source_erases_the_others_only_in_the_papers_product():
    seen, silent = floats(3, 1, 0), floats(0, 0, 0)
    assert not paper.integrate([seen, silent], doubt=0).any()
    assert paper.integrate([seen, silent]) == pytest.approx(paper.integrate([seen]))
    assert not paper.integrate([silent, silent]).any()


def test_one_zero_does_not_veto_two_sure_sources():
    sources = [floats(99, 1), floats(99, 1), floats(0, 1)]
    assert paper.integrate(sources, doubt=0).tolist() == [0, 1]
    assert paper.integrate(sources).argmax() == 0
