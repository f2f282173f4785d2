import numpy as np
import pytest

from picmesh import kernels
from picmesh.lessons import label_table, spread_over_labels
from picmesh.v1.service_pb2 import Example, Label
from picmesh_services.annotator import learning
from picmesh_services.annotator.retrieval import mean_average_precision, topic_similarity


def test_logistic_regression_reaches_its_optimum():
    random = np.random.default_rng(0)
    vectors = kernels.centred(random.normal(size=(40, 5)), np.zeros(5))
    kernel, truth = kernels.similarity(vectors, vectors, 2), vectors[:, :2] > 0.2
    prior = random.normal(size=truth.shape)
    weights = learning.logistic(kernel, prior, truth, penalty=0.3)
    errors = truth - kernels.probability(prior + kernel @ weights)
    assert errors == pytest.approx(0.3 * weights, abs=0.01)


def test_a_word_is_a_cue_only_if_it_recurs_with_one_concept():
    everywhere, often, once = range(3)
    pictures = [[everywhere, often]] * 4 + [[everywhere, once]] + [[everywhere]] * 15
    truth = (np.arange(20) < 5)[:, None]
    cues = learning.word_cues(pictures, truth, 3).ravel()
    assert cues[often] > 0.5
    assert cues[everywhere] == cues[once] == 0


def test_labels_are_merged_under_their_commonest_spelling():
    given = (["Café", "sky"], ["cafe"], ["Café", "rare"], ["sky"])
    names, truth = label_table([Example(labels=[Label(names=each)]) for each in given], most=2)
    assert names == ["Café", "sky"]
    assert truth.tolist() == [[1, 1], [1, 0], [1, 0], [0, 1]]


def test_a_rare_label_keeps_its_examples_when_a_lesson_is_cut():
    truth = np.array([[1, 0]] * 8 + [[0, 1]] * 2, bool)
    assert spread_over_labels(truth, 4).tolist() == [0, 1, 8, 9]


def test_the_papers_worked_example_of_retrieval():
    img0111, topic_image = {"cat": 0.8, "day": 0.4}, {"day": 0.7, "cat": 0.5}
    assert topic_similarity(img0111, [{"dog": 1}, topic_image]) == pytest.approx(0.68 / 1.2)


def test_average_precision_counts_what_was_not_retrieved_as_missed():
    truth = np.array([[1, 0], [0, 0], [1, 0], [1, 0]], bool)
    scores = np.array([[0.9, 1], [0.8, 1], [0.7, 1], [0, 1]])
    assert mean_average_precision(truth, scores) == pytest.approx((1 + 2 / 3) / 3)
