import numpy as np
import pytest

from picmesh.inference import open_session
from picmesh_services.embedder import merging
from picmesh_services.embedder.graph import Graph


@pytest.fixture
def merge(tmp_path):
    """Merges one-hot tokens, so that each row of the result shows what went into it."""

    def run(points, mass, sizes, merges):
        points, mass, sizes = (np.array(each, np.float32) for each in (points, mass, sizes))
        graph = Graph(tmp_path / "merge.onnx")
        count = len(points)
        plan = merging.plan(
            graph, graph.input("points", np.float32, points.shape), mass[:, None], count, merges
        )
        tokens, totals = merging.merge(graph, plan, np.eye(count, dtype=np.float32), sizes[:, None])
        owners = merging.follow(graph, plan, np.arange(count), count - merges)
        graph.save({"tokens": tokens, "totals": totals, "owners": owners})
        tokens, totals, owners = open_session(tmp_path / "merge.onnx", 1).run(
            None, {"points": points}
        )
        assert owners.tolist() == tokens.argmax(axis=0).tolist()
        return tokens, totals.ravel()

    return run


def groups(tokens):
    return sorted(np.flatnonzero(row).tolist() for row in tokens)


def test_the_likest_merge(merge):
    tokens, _ = merge([[1, 0], [0, 1], [1, 0.1], [-1, 0]], [1, 2, 3, 4], [1, 1, 1, 1], 1)
    assert groups(tokens) == [[0, 2], [1], [3]]


def test_heeded_tokens_are_spared(merge):
    tokens, _ = merge([[1, 0], [1, 0.1], [0, 1], [0.2, 1]], [50, 60, 1, 2], [1, 1, 1, 1], 1)
    assert groups(tokens) == [[0], [1], [2, 3]]


@pytest.mark.parametrize("merges", [1, 2, 3, 4, 5, 8, 9, 16])
def test_a_chain_is_followed_to_its_end(merge, merges):
    angles = np.arange(merges + 1) / 10
    points = np.c_[np.cos(angles), np.sin(angles)]
    _, totals = merge(points, 1 + angles, np.ones(merges + 1), merges)
    assert totals.tolist() == [merges + 1]


@pytest.mark.parametrize("seed", range(20))
def test_every_patch_ends_in_exactly_one_token(merge, seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(2, 60))
    merges, sizes = int(random.integers(1, count)), random.integers(1, 9, count)
    points = random.choice([-1, 1], (count, 3))  # Many are the same, as in a flat picture.
    tokens, totals = merge(points, random.lognormal(0, 3, count), sizes, merges)
    assert len(tokens) == count - merges
    assert np.all(np.count_nonzero(tokens, axis=0) == 1)
    np.testing.assert_allclose(totals @ tokens, sizes, rtol=1e-5)
