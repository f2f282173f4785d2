import pytest

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Box, Clause
from tests.region_classifier.scenes import analysed, classifier, needs, search

DRAWINGS = {
    "big red car": "ssss cccc cccc gggg",
    "two cars": "Csss ssss gggg ggcc",
    "portrait": "gfgg gpgg gpgg gpgg",
    "sky behind a dog": "sdss gdgg gggg gggg",
    "unicycle": "uggg gggg gggg gggg",
}


@pytest.fixture(scope="module")
def service():
    return classifier()


@pytest.fixture(scope="module")
def library(service):
    pictures = {key: analysed(service, needs(drawing)) for key, drawing in DRAWINGS.items()}
    return pictures | {"old print": analysed(service, needs("ww ww", tone="sepia"))}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("has:car", ["big red car", "two cars"]),
        ("has:Automobiles", ["big red car", "two cars"]),
        ("has:vehicle@large", ["big red car"]),
        ("has:car@top", ["two cars"]),
        ("has:car@top-left@blue", ["two cars"]),
        ("has:car@top@red", []),  # one car is at the top, and another is red
        ("has:car@centre", ["big red car"]),
        ("has:person@large", ["portrait"]),  # only with the face
        ("has:face@top,dog", ["sky behind a dog", "portrait"]),
        ("has:unknown", []),
        ("focus:animal", ["sky behind a dog"]),
        ("focus:sky", []),
        ("has:unicycle", ["unicycle"]),
        ("has:unicycle@top@yellow", ["unicycle"]),
        ("has:unicycle@bottom", []),
        ("has:accordion,dog", ["sky behind a dog"]),
        ("color:red", ["big red car", "two cars"]),
        ("color:Grey", ["old print"]),
        ("color:sepia", ["old print"]),
        ("color:pink", []),
    ],
)
def test_filters(service, library, query, expected):
    field, values = query.split(":")
    assert search(service, library, field=field, values=values.split(",")) == expected


def test_a_backdrop_counts_as_one_whatever_cuts_it(service):
    library = {"cut": analysed(service, needs("ssdss ssdss ggggg ggggg"))}
    assert search(service, library, field="has", values=["sky@large"]) == ["cut"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("has:car@huge", "choose from: small, medium, large, top"),
        ("has:car@top@bottom", "top and bottom at once"),
        ("has:@top", "has:sky@top"),
        ("color:teal", "choose from: black"),
        ("has:" + ",".join(f"thing{n}" for n in range(9)), "at most 8"),
    ],
)
def test_a_wrong_value_is_explained(service, query, message):
    field, values = query.split(":")
    with pytest.raises(BadInput, match=message):
        service.interpret(Clause(field=field, values=values.split(",")))


def test_beside_words_a_class_only_filters(service):
    meaning = service.interpret(Clause(text="dusk", field="has", values=["sky"]))
    assert meaning.tags
    assert not meaning.HasField("rescoring")


def test_a_part_finds_its_own_thing_and_not_its_picture(service, library):
    example = analysed(service, needs("cccc cccc cccd cccc"))
    box = Box(x=0.7, y=0.45, width=0.3, height=0.35)
    assert search(service, library, examples=[example], box=box)[0] == "sky behind a dog"
    speck = Box(x=0.999, y=0.6, width=0.001, height=0.001)
    assert search(service, library, examples=[example], box=speck)[0] == "sky behind a dog"


def test_a_part_needs_vectors(service):
    example = analysed(service, needs("cc", vectors=False))
    with pytest.raises(BadInput, match="no region vectors"):
        service.interpret(Clause(examples=[example], box=Box(width=1, height=1)))


def test_a_method_that_is_not_taught_yet_says_so():
    with pytest.raises(BadInput, match="teach"):
        classifier(method="cases").interpret(Clause(field="has", values=["sky"]))


def test_a_speck_is_shown_but_not_searched(service):
    speck, small = (
        analysed(service, needs(f"{row} " + "gggggggggggg " * 11))
        for row in ("dggggggggggg", "ddgggggggggg")
    )
    assert len(speck.outputs["region-classifier"].facts["objects"]) == 2
    library = {"speck": speck, "small": small}
    assert search(service, library, field="has", values=["dog"]) == ["small"]
