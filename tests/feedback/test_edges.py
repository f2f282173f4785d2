import numpy as np
import pytest

from picmesh_services.feedback.edges import BINS, EDGE_TYPES, edge_histogram

# One block for each type. A picture of 64 x 64 pixels has blocks of 2 x 2.
BLOCKS = {
    "vertical": [[200, 0], [200, 0]],
    "horizontal": [[200, 200], [0, 0]],
    "45 degrees": [[200, 100], [100, 0]],
    "135 degrees": [[100, 200], [0, 100]],
    "non-directional": [[200, 0], [0, 200]],
}


def tiled(block, times=32):
    return np.tile(np.uint8(block), (times, times))


@pytest.mark.parametrize("kind", EDGE_TYPES)
def test_each_type_of_edge_fills_its_own_bin(kind):
    expected = [name == kind for name in EDGE_TYPES]
    assert (edge_histogram(tiled(BLOCKS[kind])).reshape(16, 5) == expected).all()


def test_parts_are_counted_row_by_row():
    picture = np.zeros((64, 64), np.uint8)
    picture[16:24, 32:48] = tiled(BLOCKS["horizontal"], 8)[:8]  # half of row 1, column 2
    expected = np.zeros((4, 4, 5))
    expected[1, 2, 1] = 0.5
    assert (edge_histogram(picture) == expected.ravel()).all()


def test_faint_contrast_is_no_edge():
    assert not edge_histogram(tiled([[5, 0], [5, 0]])).any()
    assert edge_histogram(tiled([[6, 0], [6, 0]])).any()


def test_scale_does_not_matter():
    picture = np.random.default_rng(0).integers(256, size=(72, 72), dtype=np.uint8)
    enlarged = picture.repeat(4, axis=0).repeat(4, axis=1)
    assert edge_histogram(enlarged) == pytest.approx(edge_histogram(picture))


@pytest.mark.parametrize("shape", [(1, 1), (3, 3), (1, 2000), (2000, 5)])
def test_a_picture_too_thin_for_a_block_has_no_edges(shape):
    assert edge_histogram(np.full(shape, 9, np.uint8)).tolist() == [0] * BINS
