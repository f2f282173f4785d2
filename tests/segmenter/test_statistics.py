import cv2
import numpy as np
import pytest
from skimage import data

from picmesh.regions import COLORS, Basic
from picmesh_services.segmenter import boundary, colors, statistics


@pytest.fixture(scope="module")
def slab():
    """A red slab of 20 by 10 pixels, up and to the left, on grey that brightens downwards."""
    labels = np.zeros((40, 60), np.intp)
    labels[5:15, 5:25] = 1
    pixels = np.zeros((40, 60, 3), np.uint8) + np.arange(0, 80, 2, np.uint8)[:, None, None]
    pixels[labels == 1] = 200, 0, 0
    return statistics.basic(pixels, labels)


def test_the_basic_statistics_of_a_rectangle(slab):
    assert dict(zip(Basic._fields, np.transpose(slab)[1], strict=True)) == pytest.approx(
        dict.fromkeys(Basic._fields, 0)
        | {"number": 2, "area": 200, "circumference": 60, "red": 200, "closed": 1}
        | {"min_x": 5, "min_y": 5, "max_x": 24, "max_y": 14, "x_skew": -0.5, "y_skew": -0.5}
        | {"boundary_strength": 183.6, "length": 56, "right_angles": 4},
        abs=0.1,
    )


def test_the_basic_statistics_of_a_backdrop(slab):
    assert (slab.border[0], slab.closed[0], slab.circumference[0]) == (196, 0, 60)
    assert slab.y_correlation[0] == pytest.approx(1, abs=1e-3)
    assert slab.variation[0] == pytest.approx(1, abs=0.02)  # 2 down a column, 0 along a row


def test_the_derived_statistics_of_a_rectangle(slab):
    expected = [200 / 60**2, 0.5, 0, 200, 0, 0, 0, 0, 0, 183.6, 0, 0, 0, 4, 200, 1, 0.5]
    derived = statistics.derived(slab, (40, 60))[1]
    np.testing.assert_allclose(derived, expected, rtol=1e-3, atol=1e-3)


def drawn(*corners):
    return boundary.shape(cv2.fillPoly(np.zeros((50, 50), np.uint8), [np.array(corners)], 1) > 0)


def test_a_diamond_is_all_diagonal():
    shape = drawn((25, 5), (45, 25), (25, 45), (5, 25))
    assert shape[1:] == pytest.approx((1, 0, 0, 4))


def test_an_l_turns_the_other_way_once():
    shape = drawn((5, 5), (20, 5), (20, 30), (40, 30), (40, 45), (5, 45))
    assert (shape.inflections, shape.right_angles) == (2, 6)
    assert shape.curviness == pytest.approx(np.pi, abs=0.2)


def test_the_border_of_the_picture_is_no_part_of_a_shape():
    assert drawn((0, 0), (49, 0), (49, 20), (0, 20)) == (49, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("name", "samples"),
    {
        "black": [(0, 0, 0), (25, 28, 35)],
        "gray": [(128, 128, 128), (90, 95, 100)],
        "white": [(255, 255, 255), (245, 240, 225)],
        "red": [(255, 0, 0), (140, 20, 30)],
        "orange": [(255, 140, 0), (230, 100, 30)],
        "yellow": [(255, 255, 0), (230, 200, 60)],
        "green": [(0, 255, 0), (90, 110, 50)],
        "blue": [(0, 0, 255), (135, 206, 235), (10, 20, 80)],
        "purple": [(128, 0, 128), (150, 110, 210)],
        "pink": [(255, 192, 203), (255, 105, 180)],
        "brown": [(139, 69, 19), (190, 160, 120)],
    }.items(),
)
def test_colours_have_their_everyday_names(name, samples):
    assert {COLORS[each] for each in colors.color_names(np.uint8([samples]))[0]} == {name}


def test_tone():
    grey = np.dstack([data.camera()[::4, ::4]] * 3)
    assert colors.tone(grey) == "gray"
    assert colors.tone(np.uint8(grey * [1, 0.99, 0.97])) == "gray"
    assert colors.tone(np.uint8(grey * [1, 0.88, 0.7])) == "sepia"
    assert colors.tone(np.uint8(grey * [0.5, 0.7, 1])) == ""
    assert colors.tone(data.chelsea()) == ""
    grey[10:25, 10:25] = 200, 30, 30
    assert colors.tone(grey) == ""
