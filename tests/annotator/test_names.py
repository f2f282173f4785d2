import pytest

from picmesh.errors import BadInput, TooLarge
from picmesh.v1.service_pb2 import Text
from picmesh_services.annotator import names
from picmesh_services.annotator.names import Names, descriptive_words
from picmesh_services.annotator.vocabulary import MAX_CONCEPTS, read_vocabulary


@pytest.mark.parametrize(
    ("plural", "one"),
    [
        ("Polar Bears", "polar-bear"),
        ("churches", "church"),
        ("foxes", "fox"),
        ("horses", "horse"),
        ("dresses", "dress"),
        ("cities", "city"),
        ("buses", "bus"),
        ("leaves", "leaf"),
        ("Cafés", "cafe"),
    ],
)
def test_spellings_of_one_name_share_a_key(plural, one):
    assert names.key(plural) == names.key(one)


def test_the_exact_spelling_is_preferred():
    listed = Names(["glass", "Glasses", "train"])
    assert [listed.find(w) for w in ("glasses", "GLASS", "trains", "training")] == [1, 0, 2, None]


def test_only_whole_names_in_descriptive_texts_are_mentions():
    listed = Names(["fox", "polar bear", "ice cream", "ice", "灯台"])
    texts = [
        Text(field="creator", value="Fox Talbot"),
        Text(field="caption", value="Two polar bears on the ice"),
        Text(field="keywords", value="cream"),
        Text(field="title", value="北の灯台です"),
    ]
    assert sorted(listed.mentioned(descriptive_words(texts))) == [1, 3, 4]


def test_a_vocabulary_is_a_plain_list(tmp_path):
    file = tmp_path / "list.txt"
    file.write_text("\ufeff# ships\r\nFerry\r\n\r\n tug = a tug boat \r\nferry\r\n---\r\n", "utf-8")
    assert read_vocabulary(file) == {"Ferry": "", "tug": "a tug boat"}


def test_a_vocabulary_that_cannot_be_used_is_named(tmp_path):
    file = tmp_path / "list.txt"
    with pytest.raises(BadInput, match=r"list\.txt"):
        read_vocabulary(file)
    file.write_text("\n".join(map(str, range(MAX_CONCEPTS + 1))))
    with pytest.raises(TooLarge, match="limit of 2,000"):
        read_vocabulary(file)
