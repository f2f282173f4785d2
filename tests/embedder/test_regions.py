import numpy as np
import pytest

from picmesh.regions import pack_labels, unpack_vectors
from picmesh.v1.regions_pb2 import RegionVectors
from picmesh.v1.service_pb2 import Clause, Output, Task
from picmesh.vectors import unpack
from picmesh_services.embedder.model import GRID
from picmesh_services.embedder.regions import Tokens, region_vectors
from tests.embedder.samples import pictures
from tests.embedder.test_service import jpeg

HALVES = np.tile(np.repeat([0, 1], 50), (60, 1))


@pytest.fixture(scope="module")
def cat_beside_motorcycle():
    both = pictures()["cat"].resize((600, 300))
    both.paste(pictures()["cat"].resize((300, 300)))
    both.paste(pictures()["motorcycle"].resize((300, 300)), (300, 0))
    return jpeg(both)


def task(preview, *, with_details):
    regions = Output(details=pack_labels(HALVES).SerializeToString())
    return Task(preview=preview, needs={"segmenter": regions}, with_details=with_details)


def test_each_region_is_nearest_to_its_own_word(embedder, cat_beside_motorcycle):
    output = embedder.analyze(task(cat_beside_motorcycle, with_details=True))
    vectors = unpack_vectors(RegionVectors.FromString(output.details))
    words = [unpack(embedder.interpret(Clause(text=word)).vector) for word in ("cat", "motorcycle")]
    assert (vectors @ np.transpose(words)).argmax(axis=1).tolist() == [0, 1]
    assert output.vector == embedder.analyze(Task(preview=cat_beside_motorcycle)).vector


def test_there_are_none_unless_they_are_needed_and_there_are_regions(
    embedder, cat_beside_motorcycle
):
    assert not embedder.analyze(task(cat_beside_motorcycle, with_details=False)).details
    assert not embedder.analyze(Task(preview=cat_beside_motorcycle, with_details=True)).details


def test_a_token_counts_by_its_patches_and_against_its_heed():
    owners = np.tile(np.repeat([0, 1, 2], [7, 3, 4]), GRID)
    last = Tokens(np.eye(3, dtype=np.float32), owners, np.array([1, 0.9, 3.9], np.float32))
    labels = np.tile(np.repeat([0, 1], 14), (28, 1))
    vectors = region_vectors(last, labels, np.eye(4, 3))
    np.testing.assert_allclose(vectors, [[1, 0, 0], [0, 0.75, 0.25]], atol=1e-6)
