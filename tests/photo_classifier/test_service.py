"""Both methods, with the shipped models."""

import io
import os

import numpy as np
import pytest
from PIL import Image, ImageDraw

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Example, Label, Original, Output, Subject, Task
from picmesh.vectors import pack
from picmesh_services.decoder.service import Decoder
from picmesh_services.photo_classifier.kinds import GRAPHICS
from picmesh_services.photo_classifier.plugin import PhotoClassifierPlugin
from picmesh_services.photo_classifier.service import PhotoClassifier
from picmesh_services.photo_classifier.verdict import from_shares
from tests.support import SAMPLES, names, put

DEFAULT, PAPER = PhotoClassifier.shipped("vector"), PhotoClassifier.shipped("paper")


def bar_chart(seed=0):
    chart = Image.new("RGB", (300, 200), "white")
    for place, top in enumerate(np.random.default_rng(seed).integers(10, 150, 5)):
        ImageDraw.Draw(chart).rectangle((20 + 55 * place, top, 60 + 55 * place, 180), "red", 0)
    return chart


def cat(seed=0):
    return Image.open(SAMPLES / "chelsea.png").crop((10 * seed, 0, 10 * seed + 300, 250))


def saved(picture, kind):
    picture.save(file := io.BytesIO(), kind)
    return file.getvalue()


def kinds(output):
    return {tag.value for tag in output.tags}


def example(output, *labels, **subject):
    subject = Subject(outputs={"photo-classifier": output}, **subject)
    return Example(subject=subject, labels=[Label(names=labels)])


@pytest.fixture
def task(tmp_path):
    def make(picture, kind, *, sample=True):
        original = Original(path=os.fsencode(put(tmp_path / "file", saved(picture, kind))))
        decoded = Decoder(tmp_path / "lock").analyze(Task(original=original, with_details=sample))
        return Task(needs={"decoder": decoded}, preview=b"" if sample else decoded.picture.preview)

    return make


@pytest.mark.parametrize(("kind", "trees"), [("GIF", "gif"), ("BMP", "png"), ("JPEG", "jpeg")])
def test_the_papers_method_works_untaught(task, kind, trees):
    for photo in (cat(), Image.open(SAMPLES / "camera.png")):
        assert kinds(PAPER.analyze(task(photo, kind))) == {"photo"}
    output = PAPER.analyze(task(bar_chart(), kind))
    assert kinds(output) == {"graphic"}
    assert output.facts["trees"] == trees


def test_without_a_vector_the_default_tests_the_preview(task):
    outputs = [DEFAULT.analyze(task(each, "PNG", sample=False)) for each in (cat(), bar_chart())]
    assert [output.facts["kind"] for output in outputs] == ["photo", "graphic"]
    assert outputs[0].facts["method"] == "paper"


def test_only_the_papers_method_asks_for_a_sample():
    for method, wanted in (("vector", False), ("paper", True)):
        needs = PhotoClassifierPlugin(method=method).describe().needs
        assert any(need.details for need in needs) == wanted


def test_the_papers_method_is_taught_one_format_at_a_time(task):
    lesson = [
        example(PAPER.analyze(task(make(seed), "BMP")), label)
        for make, label in ((cat, "painting"), (bar_chart, "photo"))
        for seed in range(5)
    ]
    taught = PAPER.taught(PAPER.fit(lesson))
    assert (PAPER.score(lesson), taught.score(lesson)) == (0, 1)
    assert kinds(taught.analyze(task(cat(9), "PNG"))) == {"graphic"}
    assert kinds(taught.analyze(task(cat(9), "JPEG"))) == {"photo"}
    with pytest.raises(BadInput, match="5 photographs and 5 graphics"):
        PAPER.fit(lesson[1:])


def test_the_default_is_taught_from_vectors():
    vectors = [pack(row, DEFAULT.namer.space) for row in np.eye(768)[:2]]
    lesson = [example(Output(), "map", vector=vectors[0])]
    lesson += [example(Output(), "Photograph", "mixed", vector=vectors[1])]
    model = DEFAULT.fit(lesson * 5)
    taught = DEFAULT.taught(model)
    outputs = [taught.analyze(Task(needs={"embedder": Output(vector=v)})) for v in vectors]
    assert list(map(kinds, outputs)) == [{"map", "graphic"}, {"photo", "mixed"}]
    assert DEFAULT.score(lesson) < taught.score(lesson) == 1
    with pytest.raises(BadInput, match="method"):
        PAPER.taught(model)


def test_another_encoders_vector_is_refused():
    with pytest.raises(BadInput, match="METHOD=paper"):
        DEFAULT.analyze(Task(needs={"embedder": Output(vector=pack(np.ones(768), "other"))}))


def test_doubt_between_graphics_is_no_vote_for_a_photograph():
    shares = dict.fromkeys(GRAPHICS, 0) | {"photo": 0.4, "mixed": 0, "chart": 0.35, "map": 0.25}
    assert from_shares(shares).values() == {"chart", "graphic"}


def test_the_filter_with_the_real_model(samples):
    def found(query):
        return set(names(samples.search(query, limit=100)))

    photos, graphics = found("kind:photo"), found("kind:graphic")
    assert {"astronaut.png", "camera.png", "chelsea.png", "coffee.png", "rocket.jpg"} <= photos
    assert {"logo.png", "horse.png", "page.png"} <= graphics == found("-kind:photograph")
    assert "logo.png" in found("kind:logo")
    assert "page.png" in found("kind:document")
    assert not found("kind:mixed")
