"""Our graphs against vectors recorded from the publisher's implementation."""

import numpy as np
import pytest

from picmesh_services.embedder.encoders import ImageEncoder, TextEncoder, prepare
from tests.embedder.samples import RECORDED, TEXTS, pictures


def cosines(vectors, name):
    recorded = np.load(RECORDED)[name].astype(np.float32)
    return np.sum(vectors * recorded, axis=1) / np.linalg.norm(recorded, axis=1)


@pytest.mark.parametrize(
    ("precision", "worst", "mean"), [("exact", 0.999, 0.9999), ("fast", 0.92, 0.975)]
)
def test_pictures(context, precision, worst, mean):
    encoder = ImageEncoder(prepare(precision, context), context.threads)
    found = cosines([encoder(picture) for picture in pictures().values()], "pictures")
    assert found.min() > worst, dict(zip(pictures(), found, strict=True))
    assert found.mean() > mean


@pytest.mark.parametrize(("precision", "worst"), [("exact", 0.9999), ("fast", 0.99)])
def test_texts(context, precision, worst):
    encoder = TextEncoder(prepare(precision, context), context.threads)
    found = cosines([encoder(text) for text in TEXTS], "texts")
    assert found.min() > worst, dict(zip(TEXTS, found, strict=True))


def test_token_ids(vocabulary):
    assert [vocabulary.sequence(text) for text in TEXTS] == np.load(RECORDED)["ids"].tolist()


def test_a_vector_does_not_depend_on_the_number_of_threads(context):
    folder, picture = prepare("fast", context), pictures()["coffee"]
    assert ImageEncoder(folder, 1)(picture) @ ImageEncoder(folder, 2)(picture) > 0.995
