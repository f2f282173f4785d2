from io import BytesIO

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from skimage import data

from picmesh.errors import BadInput
from picmesh.regions import overlaps, unpack_labels
from picmesh.v1.regions_pb2 import Segmentation
from picmesh.v1.service_pb2 import Task
from picmesh_services.segmenter import clumping, grid, watershed
from picmesh_services.segmenter.merging import MOST_REGIONS, merge_best_first
from picmesh_services.segmenter.service import Segmenter
from tests.support import picture

METHODS = pytest.mark.parametrize("method", ["watershed", "clumping"])


def jpeg(pixels):
    Image.fromarray(pixels).save(encoded := BytesIO(), "JPEG")
    return encoded.getvalue()


def segmented(method, preview):
    return Segmentation.FromString(Segmenter(method).analyze(Task(preview=preview)).details)


def assert_is_sound(segmentation):
    labels = unpack_labels(segmentation)
    areas = np.bincount(labels.ravel())
    assert 1 <= len(areas) == len(segmentation.regions) <= MOST_REGIONS
    assert areas.tolist() == sorted(areas, reverse=True)
    for number, region in enumerate(segmentation.regions):
        assert cv2.connectedComponents(np.uint8(labels == number), connectivity=4)[0] == 2
        assert (len(region.basic), len(region.derived)) == (26, 17)
        assert np.isfinite([*region.basic, *region.derived]).all()
        assert region.basic[1] == sum(region.colors) == areas[number]


@pytest.mark.parametrize("segment", [watershed.segment, clumping.segment])
def test_a_disc_on_a_horizon_is_told_from_both(segment):
    truth = np.zeros((90, 110), np.uint8)
    truth[55:] = 1
    cv2.circle(truth, (40, 50), 18, 2, -1)
    noise = np.random.default_rng(0).normal(0, 2, (90, 110, 3))
    pixels = np.array([[120, 170, 240], [40, 140, 50], [220, 30, 30]])[truth] + noise
    labels = segment(pixels.astype(np.uint8))
    shared = overlaps(labels, truth, (labels.max() + 1, 3))
    assert shared.max(axis=1).sum() > 0.97 * truth.size


@METHODS
def test_a_plain_picture_is_one_region(method):
    assert len(segmented(method, jpeg(np.full((60, 80, 3), 200, np.uint8))).regions) == 1


@METHODS
@pytest.mark.parametrize(
    "pixels",
    [
        data.coffee(),
        data.camera(),
        np.zeros((1, 1, 3), np.uint8),
        np.full((1, 2000, 3), 255, np.uint8),
        np.full((2000, 2, 3), 77, np.uint8),
        np.random.default_rng(0).integers(0, 256, (100, 100, 3), np.uint8),
        np.uint8(np.indices((100, 100)).sum(axis=0) % 2 * 255),
    ],
    ids=["photograph", "grey", "one pixel", "row", "column", "noise", "dither"],
)
def test_any_picture_gives_whole_regions(method, pixels):
    assert_is_sound(segmented(method, jpeg(pixels)))


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 700), st.integers(1, 700))
def test_any_shape_gives_whole_regions(seed, width, height):
    assert_is_sound(segmented("watershed", picture(seed, (width, height))))


def test_a_broken_preview_is_bad_input():
    with pytest.raises(BadInput, match="preview"):
        segmented("watershed", picture(1)[:300])


class Mean(float):
    def rank(self, other, seam):
        return abs(self - other)

    def joined(self, other):
        return Mean((self + other) / 2)


def test_merges_go_best_first_and_are_ranked_anew():
    # 10 and 13 become 11.5, which is then too far from 6. The two 6s do not touch.
    labels, values = np.array([[0, 1, 2, 3, 4]]), map(Mean, [6, 10, 13, 40, 6])
    merged = merge_best_first(labels, list(values), np.zeros(4), lambda rank, left: rank > 5)
    assert merged.tolist() == [[1, 0, 0, 2, 3]]


def test_clumps_follow_small_steps_however_far_they_lead():
    image = np.array([[0, 2, 4], [50, 90, 6], [51, 90, 8]], float)[..., None]
    labels = clumping.clump(grid.steps(image) < 3, (3, 3))
    assert labels.tolist() == [[0, 0, 0], [1, 2, 0], [1, 2, 0]]


def test_a_single_cell_joins_the_region_that_it_deviates_least_from():
    # 112 is nearer to the mean of 100 than to 130, but only the right-hand region is that varied.
    row = np.array([[100, 100, 100, 112, 110, 150]], float)
    merged = clumping.merge_single_cells(np.array([[0, 0, 0, 1, 2, 2]]), np.dstack([row] * 3))
    assert merged.tolist() == [[0, 0, 0, 1, 1, 1]]


@pytest.mark.parametrize(
    ("first", "change"),
    [(np.arange(36).reshape(6, 6), 1), (np.arange(4).reshape(2, 2), -1)],
    ids=["over 30 regions", "none clear of the border"],
)
def test_the_retry_rule(monkeypatch, first, change):
    good, tried = np.pad([[1]], 1), []

    def attempt(image, looseness, most):
        tried.append(looseness)
        return first if len(tried) == 1 else good

    monkeypatch.setattr(clumping, "attempt", attempt)
    assert clumping.segment(np.zeros((6, 6, 3), np.uint8)) is good
    assert np.sign(np.diff(tried)).tolist() == [change]
