from contextlib import closing

import pytest

from picmesh.v1.caption_pb2 import ParsedCaption
from picmesh.v1.service_pb2 import Output, Task, Text
from picmesh_services.caption_parser import lexicon, service
from picmesh_services.caption_parser.plugin import FIELD_WEIGHTS, CaptionParserPlugin
from tests.support import InProcess, put


def analyze(weights=FIELD_WEIGHTS, **fields):
    texts = [Text(field=field, value=value) for field, value in fields.items()]
    return service.CaptionParser(weights).analyze(Task(texts=texts))


def weights(output):
    return {term.text: term.weight for term in output.terms}


def test_focus_over_depicted_over_implied_over_mentioned_over_absent():
    found = weights(
        analyze(caption="A helicopter on the grass without its pilot, seen from a tower")
    )
    order = [found[word] for word in ("helicopter", "grass", "aircraft", "tower", "pilot")]
    assert order == sorted(set(order), reverse=True)
    assert "person" not in found


def test_each_place_on_a_page_has_its_own_weight():
    places = ("caption", "alt", "file_name", "link_text", "heading", "page_title")
    order = [weights(analyze(**{place: "Mornay"})).get("mornay", 1) for place in places]
    assert order == sorted(set(order), reverse=True)
    assert order[1] == pytest.approx(3 * order[-1])


def test_a_word_takes_its_best_place():
    output = analyze(page_title="Races of 1921", shelf="race")
    assert weights(output) == {"1921": pytest.approx(0.3)}


def test_texts_about_the_page_imply_nothing():
    output = analyze(heading="Helicopters", file_name="tiger woods", page_title="Poodles")
    assert set(weights(output)) == {"helicopters", "tiger", "woods", "poodles"}
    assert not output.details


def test_another_language_passes_through_with_its_keywords():
    assert analyze(caption="Un chat sur le pont", keywords="chat") == Output()
    assert "dog" in weights(analyze(keywords="poodle"))


def test_details_list_each_thing_once_with_the_focus_first():
    output = analyze(keywords="grass", caption="Two brown dogs on grass, seen from a tower")
    things = ParsedCaption.FromString(output.details).things
    assert [(t.head, t.phrase, t.depicted, t.focus) for t in things] == [
        ("dog", "Two brown dogs", True, True),
        ("grass", "grass", True, False),
        ("tower", "a tower", False, False),
    ]
    assert "animal" in things[0].supertypes


def test_the_lexicon_stays_on_disk_without_texts_to_parse(monkeypatch):
    monkeypatch.setattr(lexicon, "_table", lambda: pytest.fail("the lexicon was read"))
    assert analyze() == analyze(camera="Xq 100", date="1921") == Output()


def test_a_huge_caption_gives_a_small_output():
    output = analyze(caption=" ".join(f"a dog{n} and" for n in range(20_000)))
    assert 0 < output.ByteSize() < 20_000


def test_a_weight_can_be_set_and_changes_the_version():
    plugin = CaptionParserPlugin(weights={"heading": 0.8})
    assert plugin.describe().version != CaptionParserPlugin().describe().version
    output = plugin.load(None).analyze(Task(texts=[Text(field="heading", value="Fleet")]))
    assert weights(output) == {"fleet": pytest.approx(0.8)}


def test_searching_by_supertype_and_by_what_is_depicted(tmp_path):
    captions = {
        "a.jpg": "A field seen from a helicopter",
        "b.jpg": "A helicopter over a field",
        "c.jpg": "A man beside a helicopter",
        "d.jpg": "Tiger Woods",
    }
    for seed, name in enumerate(captions):
        put(tmp_path / "pictures" / name, seed)
    rows = "".join(f"{name},{caption}\n" for name, caption in captions.items())
    table = put(tmp_path / "pictures" / "captions.csv", f"file,caption\n{rows}")
    with closing(
        InProcess(tmp_path / "library", ["decoder", "caption-parser"], workers=1)
    ) as local:
        local.index(tmp_path / "pictures", table=table)
        assert local.found("helicopter") == ["b.jpg", "c.jpg", "a.jpg"]
        assert local.found("aircraft") == ["b.jpg", "c.jpg"]
        assert local.found("forest") == []
