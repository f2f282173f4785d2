"""With the real encoder, on the demo's pictures."""

import pytest

from tests.support import names

MOTORCYCLES = {"motorcycle_left.png", "motorcycle_right.png"}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("has:cat@large", {"chelsea.png"}),
        ("has:cat@small", set()),
        ("focus:motorbike", MOTORCYCLES),
        ("has:person -color:gray", {"astronaut.png"}),
        ("has:person color:gray", {"camera.png"}),
    ],
)
def test_filters(samples, query, expected):
    assert set(names(samples.search(f"{query} copies:all"))) == expected


def test_a_word_outside_the_vocabulary(samples):
    assert names(samples.search("has:tripod"))[0] == "camera.png"


def test_a_part_of_a_picture(samples):
    (camera,) = samples.search("has:person color:gray")["hits"]
    lawn = samples.search(f"like:{camera['id']}@0.75,0.75,0.25,0.25")
    assert "grass.png" in names(lawn)[:2]
