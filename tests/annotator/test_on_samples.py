"""`concept:` on the demo's pictures, with the real encoder."""

from tests.support import names


def test_a_listed_concept_filters_and_can_be_negated(samples):
    answer = samples.search("concept:cats")
    assert names({"hits": [hit for hit in answer["hits"] if not hit["weak"]]}) == ["chelsea.png"]
    assert "coffee.png" not in names(answer)
    others = names(samples.search("-concept:cat", limit=100))
    assert "coffee.png" in others
    assert "chelsea.png" not in others


def test_any_word_filters_and_ranks(samples):
    found = names(samples.search("concept:astronaut", limit=100))
    assert found[0] == "astronaut.png"
    assert "coffee.png" not in found


def test_suggestions_stay_apart_from_keywords(samples):
    hit = samples.search("concept:cat")["hits"][0]
    record = samples.read(f"/images/{hit['id']}")
    assert record["analysis"]["annotator"]["concepts"][0]["name"] == "cat"
    assert record["keywords"] == ["pet"]


def test_example_pictures_stand_for_their_concepts(samples):
    ids = [
        samples.search(f"concept:{word}")["hits"][0]["id"][:12] for word in ("cat", "motorcycle")
    ]
    found = names(samples.search(f"concept:{','.join(ids)} copies:all"))
    assert {*found[:3]} == {"chelsea.png", "motorcycle_left.png", "motorcycle_right.png"}
