import numpy as np
import pytest

from picmesh_services.face_finder.classic import places_to_search, skin_mask
from picmesh_services.face_finder.company import people_named
from picmesh_services.face_finder.faces import Face, distinct, portrait_scale
from picmesh_services.face_finder.yunet import STRIDES, decode


def test_a_cell_of_the_grid_becomes_a_box():
    outputs = {
        f"{kind}_{stride}": np.zeros((1, (32 // stride) * (64 // stride), depth), np.float32)
        for kind, depth in {"cls": 1, "obj": 1, "bbox": 4}.items()
        for stride in STRIDES
    }
    cell = 1 * 4 + 2  # row 1, column 2, at stride 16
    outputs["cls_16"][0, cell], outputs["obj_16"][0, cell] = 0.64, 1
    outputs["bbox_16"][0, cell] = 0.5, 0.25, 0, np.log(2)
    assert list(decode(outputs, width=64)) == [pytest.approx(Face(32, 4, 16, 32, 0.8))]


def test_boxes_on_one_face_count_once():
    sure, within, beside = Face(0, 0, 10, 10, 0.9), Face(2, 2, 4, 4, 0.8), Face(8, 0, 10, 10, 0.7)
    assert distinct([beside, within, sure]) == [sure, beside]


def test_fractions_stop_at_the_edge():
    assert Face(-10, 25, 60, 50).fractions((100, 50)) == [0, 0.5, 0.5, 0.5]


@pytest.mark.parametrize(
    ("top", "height", "scale"),
    [
        (0.2, 0.5, "close-up"),
        (0.1, 0.2, "half-body"),
        (0.05, 0.1, "full-body"),
        (0.9, 0.05, None),
        (0.3, 0.02, None),
    ],
)
def test_portrait_scale(top, height, scale):
    assert portrait_scale(top, height) == scale


def test_the_screen_passes_light_and_dark_skin_alone():
    skins, others = [(240, 200, 175), (110, 70, 50)], [(60, 140, 50), (90, 140, 230), (200,) * 3]
    assert skin_mask(np.array([skins + others], np.uint8)).tolist() == [[1, 1, 0, 0, 0]]


@pytest.mark.parametrize("tint", [(1, 1, 1), (0.8, 0.9, 1)])
def test_the_screen_passes_all_of_a_picture_without_colour(tint):
    shades = np.linspace(0, 255, 50)[None, :, None] * tint
    assert skin_mask(shades.astype(np.uint8)).all()


def test_only_patches_that_could_be_a_face_are_searched():
    skin = np.zeros((200, 200), bool)
    skin[50:80, 100:130] = skin[150:156, 20:26] = True
    assert list(places_to_search(skin)) == [(slice(38, 92), slice(88, 142))]


@pytest.mark.parametrize(
    ("query", "people"),
    [
        ("Ann and Bob Smith", 2),
        ("ann and bob smith at the beach", 2),
        ("Ann, Bob and Tom", 3),
        ("Mr. & Mrs. Smith", 2),
        ("Zainab Okoro with Ann Smith", 2),
        ("Ann and her dog", 1),
        ("Ann at Marks and Spencer", 1),
        ("salt and pepper", 0),
        ("Trinidad and Tobago", 0),
        ("Black and White", 0),
        ("Victoria and Albert Museum", 0),
        (" , & ", 0),
    ],
)
def test_people_in_a_query(query, people):
    assert people_named(query) == people
