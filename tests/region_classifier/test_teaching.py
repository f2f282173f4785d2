import numpy as np
import pytest

from picmesh.errors import BadInput
from picmesh.v1.caption_pb2 import Thing
from picmesh.v1.service_pb2 import Box, Example, Label, Subject
from picmesh_services.region_classifier import cases, focus, lessons, neural
from tests.region_classifier.scenes import analysed, classifier, example, names, needs, search

DRAWINGS = ["sss ucg ggg", "sss ggu cgg", "ssc sus ggg", "uss sss gcg"]


def lesson(**options):
    labels = {"s": "sky", "g": "grass", "c": "car", "u": "Unicycle"}
    return [example(drawing, **options, **labels) for drawing in DRAWINGS]


@pytest.mark.parametrize(
    "settings",
    [{}, {"method": "cases"}, {"method": "neural"}, {"method": "neural", "inputs": "paper"}],
    ids=str,
)
def test_every_method_learns_a_new_class(settings):
    untaught = classifier(**settings)
    taught = untaught.taught(untaught.fit(lesson()))
    unseen = "sss cgu ggg"
    assert names(taught, needs(unseen)) == ["car", "grass", "sky", "unicycle"]
    library = {
        "with": analysed(taught, needs(unseen)),
        "not": analysed(taught, needs("sss ggg ggg")),
    }
    assert search(taught, library, field="has", values=["unicycles"]) == ["with"]

    test = [example(unseen, u="unicycle", c="car")]
    assert taught.score(test) == 1
    assert untaught.score(test) == (None if settings else 0.5)


def test_one_box_teaches_one_class_and_spares_the_others():
    box = Label(names=["unicycle"], box=Box(x=0.3, y=0.3, width=0.4, height=0.4))
    service = classifier()
    taught = service.taught(
        service.fit([Example(subject=Subject(outputs=needs("sss gug ggg")), labels=[box])])
    )
    assert names(taught, needs("sss dug ggg")) == ["dog", "grass", "sky", "unicycle"]


def test_without_vectors_the_default_learns_by_the_papers_network():
    service = classifier()
    taught = service.taught(service.fit(lesson(vectors=False)))
    assert names(taught, needs("sss gug ggg", vectors=False)) == ["grass", "sky", "unicycle"]


def test_a_model_of_another_method_is_refused():
    with pytest.raises(BadInput, match="cases"):
        classifier().taught(classifier(method="cases").fit(lesson()))


@pytest.mark.parametrize(
    ("label", "message"),
    [
        (Label(names=["sky"]), "Give a table with a `mask`"),
        (Label(names=["ant"], box=Box(width=0.01, height=0.01)), "No label covers"),
        (Label(names=["sky"], mask=b"no picture"), "not a readable PNG"),
        (Label(names=["?!"], box=Box(width=1, height=1)), "no letter"),
    ],
)
def test_labels_that_teach_nothing_are_explained(label, message):
    with pytest.raises(BadInput, match=message):
        classifier().fit([Example(subject=Subject(outputs=needs("sg")), labels=[label])])


def test_the_smaller_label_is_in_front():
    regions = np.arange(4).repeat(10)[None].repeat(5, axis=0)
    labels = [
        Label(names=["cup"], box=Box(x=0.25, width=0.25, height=1)),
        Label(names=["table"], box=Box(width=0.6, height=1)),
    ]
    classes = lessons.classes_of_regions(regions, labels, {"cup": 0, "table": 1})
    assert classes.tolist() == [1, 0, lessons.MIXED, lessons.UNLABELLED]


def test_sampling_spares_rare_classes():
    classes = np.repeat([0, 1, 2], [100, 3, 50])
    assert np.bincount(classes[lessons.balanced_sample(classes, 23)]).tolist() == [10, 3, 10]


def test_case_weights_favour_the_statistic_that_tells():
    random = np.random.default_rng(0)
    classes = np.arange(200) % 2
    statistics = random.normal(size=(200, 6))
    statistics[:, 0] = classes + random.normal(0, 0.25, 200)
    weights = cases.adjust_weights(statistics, classes, np.arange(200)) * statistics.std(axis=0)
    assert weights[0] > np.median(weights[1:])


def test_a_rare_class_is_not_drowned_and_scales_do_not_matter():
    random = np.random.default_rng(0)
    classes = np.repeat([0, 1], [400, 10])
    inputs = (random.normal(size=(410, 2)) + 4 * classes[:, None]) * [1000, 0.001]
    chosen = neural.outputs(neural.train(inputs, classes), inputs).argmax(axis=1)
    assert chosen[classes == 1].all()
    assert chosen[classes == 0].mean() < 0.02


def test_the_caption_rule():
    scaled = focus.caption_rule(np.full((2, 2), 2.0), np.array([0.9, 0.1]), np.array([True, False]))
    np.testing.assert_allclose(scaled, [[1.8, 1], [0.2, 1]])


def test_focus_and_caption_tell_apart_what_looks_the_same():
    def captioned(name):
        return Thing(head=name, depicted=True)

    drawing, service = "ggg gdg ggg", classifier(method="neural")
    examples = [example(drawing, captioned(name), g="grass", d=name) for name in ("dog", "cow")]
    taught = service.taught(service.fit(examples))
    for name in ("dog", "cow"):
        assert names(taught, needs(drawing, captioned(name))) == [name, "grass"]
