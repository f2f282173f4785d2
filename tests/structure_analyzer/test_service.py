"""The classifiers, and both methods with the shipped models."""

import io

import numpy as np
import pytest
from google.protobuf.json_format import MessageToDict
from PIL import Image

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Example, Label, Output, Subject, Task, Vector
from picmesh.vectors import pack
from picmesh_services.structure_analyzer.analysis import MAX_DRAWN_LINES
from picmesh_services.structure_analyzer.classifiers import Features, PaperClassifiers
from picmesh_services.structure_analyzer.service import StructureAnalyzer
from tests.structure_analyzer.figures import clouds, facade
from tests.support import names

DEFAULT, PAPER = (StructureAnalyzer.shipped(method, "region") for method in ("vector", "paper"))
FINE, COARSE = np.eye(16, dtype=np.float32)[[0, 15]]


def task(grey, vector=None):
    Image.fromarray(grey).convert("RGB").save(file := io.BytesIO(), "JPEG", quality=95)
    return Task(preview=file.getvalue(), needs=vector and {"embedder": Output(vector=vector)})


def values(output):
    return {tag.value for tag in output.tags}


def example(output, label, vector=None):
    subject = Subject(outputs={"structure-analyzer": output}, vector=vector)
    return Example(subject=subject, labels=[Label(names=[label])])


def features(share, in_picture=FINE, in_region=FINE):
    return Features(np.full(3, share, np.float32), in_picture, in_region)


TOY = PaperClassifiers.train(
    [features(share) for share in (0.3, 0.6, 0.9)]
    + [features(share, COARSE, COARSE) for share in (0.09, 0.1, 0.11)],
    ["high"] * 3 + ["none"] * 3,
)


def test_bayes_weighs_each_levels_spread():
    # 0.2 is nearer to the mean of `none`, but many of its deviations away.
    assert [TOY.by_geometry(features(s).geometry) for s in (0.11, 0.2)] == ["none", "high"]


@pytest.mark.parametrize(
    ("texture", "given", "expected"),
    [
        ("region", features(0.6, COARSE, FINE), {"high", "strict", "broad"}),
        ("picture", features(0.6, COARSE, FINE), {"high", "broad"}),
        ("region", features(0.1, COARSE, FINE), {"none", "broad"}),
        ("picture", features(0.1, COARSE, FINE), {"none"}),
        ("region", features(0.1, FINE, 0 * FINE), {"none"}),
    ],
)
def test_refinement_and_enhancement(texture, given, expected):
    service = StructureAnalyzer(PaperClassifiers.load(TOY.dump()), None, texture)
    assert service.classify(given, Vector())[1] == expected


@pytest.mark.parametrize("service", [PAPER, DEFAULT], ids=["paper", "default without a vector"])
def test_the_papers_method_works_untaught(service):
    built, natural = service.analyze(task(facade())), service.analyze(task(clouds(0)))
    assert built.facts["structure"] in ("high", "some")
    assert natural.facts["structure"] == "none"
    assert built.facts["method"] == "paper"


def test_lines_and_region_are_fractions_of_the_picture():
    wide = np.pad(facade(2), [(0, 0), (448, 0)], mode="edge")
    facts = MessageToDict(PAPER.analyze(task(wide)).facts)
    (region,) = facts["region"]
    for points in (np.reshape(facts["lines"], (-1, 2)), np.array(region)):
        assert points.min(axis=0) == pytest.approx([0.5 + 30 / 448, 30 / 224], abs=0.01)
        assert points.max(axis=0) == pytest.approx([0.5 + 186 / 448, 182 / 224], abs=0.01)


def test_a_dense_picture_draws_a_bounded_number_of_lines():
    board = np.kron(np.indices((14, 14)).sum(axis=0) % 2, np.full((30, 30), 255)).astype(np.uint8)
    facts = PAPER.analyze(task(board)).facts
    assert 0 < len(facts["lines"]) <= MAX_DRAWN_LINES


@pytest.mark.parametrize("shape", [(1, 1), (1, 4000), (4000, 2), (100, 100)])
def test_a_blank_picture_of_any_shape_has_no_structure(shape):
    output = PAPER.analyze(task(np.full(shape, 128, np.uint8)))
    assert output.facts["structure"] == "none"
    assert not output.facts["lines"]
    assert not output.facts["region"]


def test_the_papers_method_is_taught():
    lesson = [example(PAPER.analyze(task(clouds(seed))), "high") for seed in range(4)]
    lesson += [example(PAPER.analyze(task(facade())), "none")] * 4
    assert PAPER.score(lesson) < 0.5
    assert PAPER.taught(PAPER.fit(lesson)).score(lesson) == 1
    with pytest.raises(BadInput, match="3 high, 4 none"):
        PAPER.fit(lesson[1:])


def test_the_default_is_taught_and_geometry_is_its_second_opinion():
    first, second = (pack(row, DEFAULT.joint.space) for row in np.eye(768)[:2])
    lesson = [
        example(DEFAULT.analyze(task(clouds(0), vector)), level, vector)
        for vector, level in ((first, "high"), (second, "some"))
    ]
    taught = DEFAULT.taught(DEFAULT.fit(lesson * 10))
    assert DEFAULT.score(lesson) < taught.score(lesson) == 1
    assert values(taught.analyze(task(clouds(0), first))) == {"high", "broad"}
    assert values(taught.analyze(task(clouds(0), second))) == {"some", "broad"}
    assert values(taught.analyze(task(facade(), first))) == {"high", "strict", "broad"}


def test_the_filter_with_the_real_model(samples):
    built = set(names(samples.search("structure:high,some", limit=100)))
    assert "brick.png" in built
    assert {"chelsea.png", "grass.png", "moon.png", "page.png"} <= set(
        names(samples.search("structure:none", limit=100))
    )
    assert built <= set(names(samples.search("structure:broad", limit=100)))
