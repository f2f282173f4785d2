"""The service on made-up vectors, each of which points towards the concepts that it shows."""

import zlib

import numpy as np
import pytest
from pydantic import ValidationError

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Clause, Example, Label, Output, Shortlist, Subject, Task, Text
from picmesh.vectors import pack, unpack
from picmesh_services.annotator.lexicon import Lexicon
from picmesh_services.annotator.plugin import AnnotatorPlugin
from picmesh_services.annotator.service import Annotator
from picmesh_services.annotator.vocabulary import BUILT_IN, read_vocabulary
from tests.support import picture


def noise(seed):
    values = np.random.default_rng(zlib.crc32(str(seed).encode())).normal(size=768)
    return values / np.linalg.norm(values)


def embed_text(texts):
    common = LEXICON.calibration.common
    return [pack(common + 0.5 * noise(text), LEXICON.space) for text in texts]


LEXICON = Lexicon(embed_text)


def annotator(embed=embed_text, **settings):
    return Annotator.untaught(AnnotatorPlugin(**settings), embed)


def showing(*words, look=None, seed=0, caption=""):
    """A task. Pictures with the same `look` are alike in a way that has no name."""
    heads = LEXICON.heads([(word, "") for word in words])[:, :-1]
    values = LEXICON.calibration.centre + 0.3 * noise(seed) + (0.4 * noise(look) if look else 0)
    values += 0.25 * (heads / np.linalg.norm(heads, axis=1, keepdims=True)).sum(axis=0)
    needs = {"embedder": Output(vector=pack(values, LEXICON.space))}
    return Task(needs=needs, texts=[Text(field="caption", value=caption)])


def subject(service, task):
    outputs = {"annotator": service.analyze(task)}
    return Subject(vector=task.needs["embedder"].vector, outputs=outputs)


def taught(service, lesson):
    examples = [
        Example(subject=subject(service, task), texts=task.texts, labels=[Label(names=[name])])
        for task, name in lesson
    ]
    return service.taught(service.fit(examples)), examples


def suggested(service, task):
    return [tag.value for tag in service.analyze(task).tags if tag.field == "concept"]


def rescored(service, clause, tasks):
    candidates = [subject(service, task) for task in tasks]
    return service.rescore(Shortlist(clause=clause, candidates=candidates))


def test_the_shipped_heads_are_those_of_the_list():
    assert LEXICON.names.all == list(read_vocabulary(BUILT_IN))


def test_a_picture_gets_only_the_concepts_that_apply():
    service = annotator(embed=None)  # the built-in vocabulary needs no text encoder
    output = service.analyze(showing("pizza", "violin"))
    scores = {concept["name"]: concept["score"] for concept in output.facts["concepts"]}
    assert {*list(scores)[:2]} == {"pizza", "violin"}
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert "zebra" not in scores
    assert not output.texts
    assert suggested(service, showing()) == []


def test_a_caption_raises_the_concept_that_it_names():
    service, names = annotator(), ["pizza", "violin"]
    for name in names:
        assert suggested(service, showing(*names, caption=f"Two {name}s"))[0] == name


def test_a_users_list_replaces_the_vocabulary(tmp_path):
    file = tmp_path / "list.txt"
    file.write_text("Zeppelin\nViolins\n")
    service = annotator(vocabulary=file)
    assert {*suggested(service, showing("Zeppelin", "violin", "pizza"))} == {"Zeppelin", "Violins"}

    version = service.settings.describe().version
    file.write_text("")
    assert service.settings.describe().version != version
    assert suggested(annotator(vocabulary=file), showing("pizza")) == []
    with pytest.raises(ValidationError, match="vocabulary"):
        annotator(vocabulary=tmp_path / "missing.txt")


def test_three_examples_add_a_concept_whose_name_misleads():
    service, _ = taught(annotator(), [(showing(look="a dog", seed=n), "Rex") for n in range(3)])
    assert suggested(service, showing(look="a dog", seed=9)) == ["Rex"]
    assert "Rex" not in suggested(service, showing("Rex", seed=9))
    pizza = service.analyze(showing("pizza", seed=9))
    assert "pizza" in {tag.value for tag in pizza.tags}
    assert "Rex" not in {tag.value for tag in pizza.tags}


def test_taught_words_decide_between_lookalikes_and_are_not_missed_when_absent():
    lesson = [
        (showing(look=look, seed=(name, n), caption=caption), name)
        for look, name, caption in [
            ("ship", "A", "north"),
            ("ship", "B", "south"),
            ("hut", "C", "fell"),
        ]
        for n in range(8)
    ]
    service, examples = taught(annotator(), lesson)
    assert suggested(service, showing(look="ship", caption="going south"))[0] == "B"
    assert suggested(service, showing(look="ship", caption="going north"))[0] == "A"
    assert suggested(service, showing(look="hut")) == ["C"]
    assert service.score(examples) > annotator().score(examples) + 0.3


def test_a_listed_concept_filters_by_tag_in_any_spelling():
    service, clause = annotator(), Clause(field="concept", values=["Pizzas"])
    meaning = service.interpret(clause)
    assert [(tag.field, tag.value) for tag in meaning.tags] == [("_maybe", "pizza")]
    negated = service.interpret(Clause(field="concept", values=["Pizzas"], negated=True))
    assert [(tag.field, tag.value) for tag in negated.tags] == [("concept", "pizza")]
    tasks = [showing("pizza"), showing("violin")]
    fits = [unpack(task.needs["embedder"].vector) @ unpack(meaning.vector) for task in tasks]
    assert fits[0] > fits[1]
    assert rescored(service, clause, tasks) == [pytest.approx(1, abs=0.1), -1]


def test_any_other_word_is_scored_when_it_is_asked_for():
    service, clause = annotator(), Clause(field="concept", values=["zeppelin", "pizza"])
    assert not service.interpret(clause).tags
    scores = rescored(service, clause, [showing("zeppelin"), showing("pizza"), showing("violin")])
    assert min(scores[:2]) > 0.5
    assert scores[2] == -1


def test_examples_find_what_shares_the_concepts_of_any_one():
    service = annotator()
    topic = [subject(service, showing(*words)) for words in (["pizza", "tent"], ["violin", "kite"])]
    tasks = [showing("violin", "kite"), showing("pizza", "kite"), showing("zebra")]
    both_of_one, one_of_each, none = rescored(service, Clause(examples=topic), tasks)
    assert 1 >= both_of_one > one_of_each > 0.1 > none
    tags = {tag.value for tag in service.interpret(Clause(examples=topic)).tags}
    assert tags >= {"pizza", "tent", "violin", "kite"}


@pytest.mark.parametrize(
    ("clause", "cause"),
    [
        (Clause(values=["?!"]), "takes words"),
        (Clause(values=list("abcdefghijklmnopq")), "limit of 16"),
        (Clause(examples=[Subject()]), "no concept"),
    ],
)
def test_a_filter_that_cannot_be_used_says_why(clause, cause):
    with pytest.raises(BadInput, match=cause):
        annotator().interpret(clause)


def test_another_encoders_vector_is_not_guessed_at():
    task = Task(needs={"embedder": Output(vector=pack([1, 0], "another"))})
    output = annotator().analyze(task)
    assert "another encoder" in output.facts["note"]
    assert not output.tags


@pytest.mark.parametrize("method", ["paper", "vector"])
def test_without_vectors_the_papers_model_answers_once_taught(method):
    def task(seed, tags=""):
        return Task(preview=picture(seed), texts=[Text(field="keywords", value=tags)])

    untaught = annotator(method=method)
    assert "teach" in untaught.analyze(task(1)).facts["note"]
    lesson = [(task(1, "red round"), "apple"), (task(2, "long yellow"), "banana")] * 3
    service, examples = taught(untaught, lesson)
    assert suggested(service, task(3, "yellow"))[0] == "banana"
    assert suggested(service, task(1))[0] == "apple"
    assert service.score(examples) == 1
    with pytest.raises(BadInput, match="pear has not been taught"):
        service.interpret(Clause(values=["pear"]))


def test_a_model_belongs_to_its_method():
    _, examples = taught(annotator(), [(showing("pizza"), "lunch")])
    with pytest.raises(BadInput, match="method"):
        annotator(method="paper").taught(annotator().fit(examples))
