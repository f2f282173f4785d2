"""Marks on the demo's pictures, with the real encoder."""

from tests.support import names


def marked(samples, q, relevant=(), irrelevant=()):
    everything = samples.search("copies:all", limit=100)
    ids = dict(zip(names(everything), (hit["id"] for hit in everything["hits"]), strict=True))
    marks = {"relevant": [ids[n] for n in relevant], "irrelevant": [ids[n] for n in irrelevant]}
    answer = samples.post("/api/v1/search", json={"q": q, "limit": 100} | marks)
    return names(answer.raise_for_status().json())


def test_a_mark_brings_up_its_like(samples):
    found = marked(samples, "a picture", relevant=["gravel.png"])
    assert found[0] == "gravel.png"
    assert "grass.png" in found[:3]


def test_a_rejected_picture_goes_last_and_the_filters_hold(samples):
    found = marked(samples, "rocket type:jpeg", ["coffee.png"], ["rocket.jpg"])
    assert sorted(found) == ["hubble_deep_field.jpg", "retina.jpg", "rocket.jpg"]
    assert found[-1] == "rocket.jpg"
