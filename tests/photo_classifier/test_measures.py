"""The paper's tests, on pictures small enough to score by eye."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from picmesh_services.photo_classifier import webseer
from picmesh_services.photo_classifier.measures import TESTS, Census, scores, take_census
from picmesh_services.photo_classifier.trees import grow

GREY, RED, NEARLY_GREY = (100, 100, 100), (220, 100, 100), (104, 100, 100)


def census(rows, width=4, height=3):
    return take_census(np.array(rows, np.uint8)[None, None], width, height)


def scored(one, drawing=None, photograph=None):
    tables = np.array([(drawing or one).profile(), (photograph or one).profile()])
    return dict(zip(TESTS, scores(one, tables).tolist(), strict=True))


# The three inner pixels are 120, 0 and 4 from their farthest neighbours.
PICTURE = census([[RED, RED, GREY, GREY, RED], [GREY] * 4 + [NEARLY_GREY], [GREY] * 5], 40, 10)


def test_band_difference_is_the_share_of_saturated_pixels():
    curve = PICTURE.band_difference()
    assert curve[[0, 4, 5, 120, 121]] == pytest.approx([1, 4 / 15, 3 / 15, 3 / 15, 0])
    assert scored(PICTURE)["band_difference_100"] == pytest.approx(3 / 15)


def test_farthest_neighbour_leaves_out_flat_pixels_and_the_border():
    assert PICTURE.farthest_neighbour()[[0, 4, 5, 120, 121]].tolist() == [1, 1, 0.5, 0.5, 0]


def test_colours_and_narrowness():
    results = scored(PICTURE)
    assert results["colours"] == 3
    assert results["commonest_colours_1"] == pytest.approx(11 / 15)
    assert results["commonest_colours_3"] == results["commonest_colours_9"] == 1
    assert results["narrowness"] == 0.25


def test_tables_weigh_a_picture_against_both_kinds():
    red, grey = census([[RED] * 3] * 3), census([[GREY] * 3] * 3)
    results = scored(PICTURE, drawing=red, photograph=grey)
    assert results["colour_table"] == pytest.approx(12 / 15)
    # Grey passes only the threshold 0, and red all of the first 121.
    assert results["band_table"] == pytest.approx(1 / (1 + 1 + 4 * 4 / 15 + 116 * 3 / 15))
    assert results["neighbour_table"] == 0.5  # Neither table holds anything.
    assert scored(PICTURE, drawing=red, photograph=PICTURE)["neighbour_table"] == 1


def test_tiles_are_not_each_others_neighbours():
    tiles = np.array([[[[RED] * 3] * 3, [[GREY] * 3] * 3]], np.uint8)
    assert take_census(tiles, 6, 3).neighbours[0] == 2


def test_one_pixel_has_scores():
    assert np.isfinite(list(scored(census([[RED]])).values())).all()


def test_a_census_survives_packing():
    assert scored(Census.unpack(PICTURE.pack())) == scored(PICTURE)


def test_the_trees_answer_as_the_forest_that_they_came_from(monkeypatch):
    forests, fit = [], RandomForestClassifier.fit
    monkeypatch.setattr(
        RandomForestClassifier, "fit", lambda self, *data: forests.append(self) or fit(self, *data)
    )
    known, new = np.random.default_rng(0).random((2, 200, 4), np.float32)
    trees = grow(known, known[:, 0] * known[:, 1] > known[:, 2] / 2)
    assert [trees(row) for row in new] == pytest.approx(forests[0].predict_proba(new)[:, 1], 1e-5)


def test_a_judge_learns_and_survives_packing():
    random = np.random.default_rng(0)
    noisy = [census(random.integers(90, 130, (12, 12, 3))) for _ in range(7)]
    flat = [census(np.broadcast_to(random.integers(0, 256, 3), (12, 12, 3))) for _ in range(7)]
    judge = webseer.train(noisy[1:] + flat[1:], [True] * 6 + [False] * 6)
    judge = webseer.load(webseer.dump({"png": judge}))["png"]
    assert judge(noisy[0]) > 0.8 > 0.2 > judge(flat[0])
