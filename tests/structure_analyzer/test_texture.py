import math

import numpy as np
import pytest

from picmesh_services.structure_analyzer.texture import (
    HIGHEST,
    SIDE,
    picture_energies,
    region_energies,
)
from tests.structure_analyzer.figures import clouds

LEFT = np.array([[0, 0], [0.45, 0], [0.45, 1], [0, 1]], np.float32)


def grating(scale, orientation):
    y, x = np.indices((SIDE, SIDE)) / SIDE
    angle = orientation * math.pi / 4
    phase = 2 * math.pi * HIGHEST / 2**scale * (x * math.cos(angle) + y * math.sin(angle))
    return (128 + 60 * np.cos(phase)).astype(np.uint8)


@pytest.mark.parametrize(("scale", "orientation"), list(np.ndindex(4, 4)))
def test_a_grating_falls_in_its_own_channel(scale, orientation):
    energies = picture_energies(grating(scale, orientation))
    assert energies[4 * scale + orientation] > 0.9
    assert energies.sum() == pytest.approx(1)


def test_only_the_region_counts():
    halves = np.hstack([grating(1, 2)[:, :256], grating(3, 0)[:, 256:]])
    assert region_energies(halves, LEFT)[4 * 1 + 2] > 0.9
    assert picture_energies(halves).argmax() == 4 * 3


def test_a_region_that_is_everything_agrees_with_the_picture():
    everything = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
    assert region_energies(clouds(0), everything) == pytest.approx(
        picture_energies(clouds(0)), abs=1e-4
    )


def test_brightness_is_no_texture():
    blank = np.full((60, 90), 201, np.uint8)
    assert not picture_energies(blank).any()
    assert not region_energies(blank, LEFT).any()
