"""The service on made-up pictures, whose vectors are bearings on a compass."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from picmesh.errors import BadInput, Unavailable
from picmesh.v1.feedback_pb2 import Histograms
from picmesh.v1.service_pb2 import Clause, Example, Label, Output, Shortlist, Subject, Task
from picmesh.vectors import pack, unpack
from picmesh_services.feedback.plugin import FeedbackPlugin
from picmesh_services.feedback.service import Feedback

DEFAULT = Feedback(FeedbackPlugin())


def jpeg(picture):
    picture.convert("RGB").save(out := BytesIO(), "JPEG", quality=95)
    return out.getvalue()


def bearing(degrees):
    return pack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], "compass")


def task_at(degrees, colour="gray"):
    needs = {"embedder": Output(vector=bearing(degrees))}
    return Task(preview=jpeg(Image.new("RGB", (8, 8), colour)), needs=needs)


def at(degrees, colour="gray"):
    outputs = {"feedback": DEFAULT.analyze(task_at(degrees, colour))}
    return Subject(id=f"{degrees} {colour}", vector=bearing(degrees), outputs=outputs)


def ranked(service, clause, candidates):
    for candidate in candidates if clause.aim.values else ():
        candidate.score = unpack(candidate.vector) @ unpack(clause.aim)
    scores = service.rescore(Shortlist(clause=clause, candidates=candidates))
    assert all(0 <= score <= 1 for score in scores)
    return [candidates[n].id for n in np.argsort(np.negative(scores), kind="stable")]


def order(clause, *bearings):
    return [int(i.split()[0]) for i in ranked(DEFAULT, clause, [at(b) for b in bearings])]


def lesson(pairs):
    return [Example(subject=subject, labels=[Label(names=[name])]) for subject, name in pairs]


def test_marks_turn_the_aim_beyond_the_first_candidates():
    clause = Clause(aim=bearing(0), relevant=[at(20)], irrelevant=[at(-10), at(-20)])
    x, y = unpack(DEFAULT.interpret(clause).vector)
    assert 45 < np.degrees(np.arctan2(y, x)) < 120
    assert order(clause, -20, -15, 20, 30, -10) == [20, 30, -15, -20, -10]


def test_positive_marks_alone_can_want_two_separate_things():
    clause = Clause(relevant=[at(80), at(-80)])
    assert {*order(clause, 0, 75, 180, -75)[:2]} == {75, -75}


def test_negative_marks_alone_keep_the_query():
    clause = Clause(aim=bearing(0), irrelevant=[at(12)])
    assert order(clause, 170, 10, -14)[0] == -14


def test_a_negative_mark_works_without_any_query():
    clause = Clause(irrelevant=[at(0)])
    assert not DEFAULT.interpret(clause).vector.values
    assert order(clause, 5, 90, 180) == [180, 90, 5]


def test_colour_tells_apart_what_the_vectors_cannot():
    clause = Clause(relevant=[at(0, "red")], irrelevant=[at(0, "blue")])
    assert ranked(DEFAULT, clause, [at(1, "blue"), at(1, "red")]) == ["1 red", "1 blue"]


def test_pictures_that_are_not_yet_analysed_do_no_harm():
    waiting, colourless = Subject(id="waiting"), Subject(id="colourless", vector=bearing(3))
    clause = Clause(relevant=[at(0), Subject(id="other")])
    assert ranked(DEFAULT, clause, [waiting, at(90), colourless]) == [
        "colourless",
        "90 gray",
        "waiting",
    ]
    assert ranked(DEFAULT, clause, []) == []
    with pytest.raises(Unavailable, match="not been analysed"):
        DEFAULT.interpret(Clause(relevant=[waiting]))


def test_taught_categories_leave_out_what_is_like_no_example():
    assert "teach" in DEFAULT.analyze(task_at(0)).facts["note"]
    examples = lesson([(at(0), "east"), (at(10), "East"), (at(80), "north"), (at(90), "north")])
    service = DEFAULT.taught(DEFAULT.fit(examples))
    found = [[tag.value for tag in service.analyze(task_at(b)).tags] for b in (15, 70, 225)]
    assert found == [["east"], ["north"], []]
    assert (DEFAULT.score(examples), service.score(examples)) == (None, 1)
    with pytest.raises(BadInput, match="at least two"):
        DEFAULT.fit(examples[:2])


@pytest.mark.parametrize("method", ["paper", "vector"])
def test_without_vectors_marks_are_learnt_from_edges(method):
    service = Feedback(FeedbackPlugin(method=method))

    def stripes(name, width):
        rows = np.tile(np.uint8(np.arange(128) // width % 2 * 255), (128, 1))
        task = Task(preview=jpeg(Image.fromarray(rows if name == "upright" else rows.T)))
        return Subject(id=name, outputs={"feedback": service.analyze(task)})

    candidates = [stripes("level", 5), stripes("upright", 5)]
    marked = [Subject(outputs=stripes("upright", 3).outputs)]
    assert ranked(service, Clause(relevant=marked), candidates) == ["upright", "level"]
    assert ranked(service, Clause(irrelevant=marked), candidates) == ["level", "upright"]


def edgy(name, share):
    """Its edges are vertical by that share, and otherwise horizontal."""
    edges = np.tile([share, 1 - share, 0, 0, 0], 16).astype("<f2").tobytes()
    return Subject(
        id=name, outputs={"feedback": Output(details=Histograms(edges=edges).SerializeToString())}
    )


def test_marks_overrule_a_wrong_category_only_if_the_partition_is_soft():
    shares = np.linspace(0, 1, 24)
    examples = lesson((edgy("", share), "tower" if share > 0.5 else "sea") for share in shares)
    hard, soft = (Feedback(FeedbackPlugin(method="paper", partition=p)) for p in ("hard", "soft"))
    model = hard.fit(examples)
    clause = Clause(examples=[edgy("a low tower", 0.45)], relevant=[edgy("a", 0.8), edgy("b", 0.9)])

    assert [tag.value for tag in hard.taught(model).interpret(clause).tags] == ["sea"]
    assert not soft.taught(model).interpret(clause).tags
    candidates = [edgy("sea", 0.34), edgy("tower", 0.57)]
    assert ranked(soft, clause, candidates) == ["sea", "tower"]
    assert ranked(soft.taught(model), clause, candidates) == ["tower", "sea"]
