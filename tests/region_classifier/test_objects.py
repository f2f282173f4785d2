import pytest
from google.protobuf.json_format import MessageToDict

from picmesh.v1.caption_pb2 import Thing
from picmesh.v1.service_pb2 import Task
from tests.region_classifier.scenes import classifier, found, names, needs


@pytest.fixture(scope="module")
def service():
    return classifier()


def test_neighbours_of_one_class_are_one_object(service):
    sky, grass, car = map(MessageToDict, found(service, needs("ssss ssss gggg ccgg")))
    assert (sky["name"], sky["size"], sky["place"], sky["color"]) == ("sky", "large", "top", "blue")
    assert (grass["name"], grass["area"], grass["focus"]) == ("grass", 0.375, False)
    assert car == {
        "name": "car",
        "confidence": 1,
        "area": 0.125,
        "box": [0, 0.75, 0.5, 0.25],
        "size": "medium",
        "place": "bottom-left",
        "color": "red",
        "focus": True,
        "outline": [[0, 0.769], [0, 1], [0.487, 1], [0.487, 0.769]],
        "regions": [12, 13],
    }


def test_things_that_meet_only_at_a_corner_are_two(service):
    assert names(service, needs("dg gd")) == ["dog", "dog", "grass", "grass"]


def test_a_plain_background_is_left_unknown(service):
    assert names(service, needs("www wdw www")) == ["dog"]
    assert service.analyze(Task(needs=needs("w"))).facts["focus"] is None


@pytest.mark.parametrize(
    ("thing", "expected"),
    [
        (Thing(head="cat", depicted=True, focus=True), "cat"),
        (Thing(head="dog", depicted=True, focus=True), "dog"),
        (Thing(head="tabby", supertypes=["cat", "animal"], depicted=True, focus=True), "cat"),
    ],
)
def test_the_caption_settles_a_doubt(service, thing, expected):
    assert names(service, needs("ggg g?g ggg", thing)) == [expected, "grass"]


@pytest.mark.parametrize("head", ["cat", "dog"])
def test_what_is_only_mentioned_settles_nothing(service, head):
    assert found(service, needs("g?g", Thing(head=head))) == found(service, needs("g?g"))


def test_the_caption_cannot_make_up_an_object(service):
    assert names(service, needs("ss gg", Thing(head="cat", depicted=True))) == ["grass", "sky"]


def test_the_focus_is_central_unless_the_caption_is_about_something_else(service):
    def focus(*things):
        return service.analyze(Task(needs=needs("sssss gggdg ggcgg ggggg ggggg", *things))).facts

    assert focus()["focus"] == "car"
    assert focus(Thing(head="dog", depicted=True, focus=True))["focus"] == "dog"


def test_without_vectors_it_gives_colours_and_says_what_it_lacks(service):
    facts = MessageToDict(service.analyze(Task(needs=needs("ccc cgg", vectors=False))).facts)
    assert (facts["colors"], facts["objects"]) == (["red", "green"], [])
    assert "teach" in facts["note"]
