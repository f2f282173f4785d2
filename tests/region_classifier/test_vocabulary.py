from collections import Counter

import pytest

from picmesh.errors import BadInput
from picmesh_services.embedder.model import SPACE
from picmesh_services.region_classifier.plugin import DATA, RegionClassifierPlugin
from picmesh_services.region_classifier.prototypes import Prototypes
from picmesh_services.region_classifier.vocabulary import Vocabulary
from tests.region_classifier.scenes import classifier, embed_text, names, needs

BUILT_IN = {file.stem: Vocabulary.read(file) for file in DATA.glob("*.toml")}
EVERYDAY = BUILT_IN["everyday"]


@pytest.mark.parametrize(("name", "count"), [("paper5", 5), ("paper25", 25)])
def test_the_everyday_classes_include_the_papers(name, count):
    assert len(BUILT_IN[name].names) == count
    assert all(map(EVERYDAY.find, BUILT_IN[name].names))


@pytest.mark.parametrize("vocabulary", BUILT_IN.values(), ids=BUILT_IN)
def test_built_in_words_mean_one_class_each_and_their_vectors_ship(vocabulary):
    entries = vocabulary.entries.items()
    words = Counter(word for name, entry in entries for word in (name, *entry.also, *entry.hints))
    assert max(words.values()) == 1
    shipped = Prototypes.shipped(embed_text)
    assert shipped.space == SPACE
    assert {look for name, _ in entries for look in vocabulary.looks(name)} <= set(shipped.looks)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Teddy_Bears", "teddy bear"),
        ("buses", "bus"),
        ("skies", "sky"),
        ("people", "person"),
        ("puppy", None),  # narrower than any class, so the region vectors must answer
        ("cares", None),
    ],
)
def test_words(word, expected):
    assert EVERYDAY.find(word) == expected


def test_labels_that_the_user_tells_apart_stay_apart():
    vocabulary, classes = EVERYDAY.taught(["aeroplane", "sofa", "Couch", "Zeppelin"])
    assert list(classes.values()) == ["airplane", "sofa", "couch", "zeppelin"]
    assert vocabulary.lineage["couch"][:3] == ["couch", "sofa", "furniture"]
    assert vocabulary.find("couches") == "couch"


def test_a_users_own_file(tmp_path):
    file = tmp_path / "classes.toml"
    file.write_text('cycle = { looks = ["unicycle"] }\nlawn = { looks = ["grass"] }')
    assert names(classifier(vocabulary=file), needs("gu")) == ["cycle", "lawn"]
    before = RegionClassifierPlugin(vocabulary=file).describe().version
    file.write_text("cycle = {}")
    assert RegionClassifierPlugin(vocabulary=file).describe().version != before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dog", "line 1|end of document"),
        ("", "no class"),
        ('dog = { is = "pet" }', "pet, which is not a class"),
        ('a = { is = "b" }\nb = { is = "a" }', "kind of itself"),
        ("dog = { look = [] }", "dog.look"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, text, message):
    (file := tmp_path / "classes.toml").write_text(text)
    with pytest.raises(BadInput, match=message):
        Vocabulary.read(file)
