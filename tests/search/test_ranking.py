"""Fusing words and content: with the real encoder, and against a ranking by brute force."""

from contextlib import closing
from functools import partial

import numpy as np
import pytest

from benchmarks.rig.probes import install_plugins
from picmesh.v1.service_pb2 import Boost, Range
from picmesh_gateway.catalog import records
from picmesh_gateway.index.edition import read_edition
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.search.intent import Intent
from picmesh_gateway.search.ranking import Ranker
from picmesh_gateway.search.terms import find_terms
from picmesh_gateway.search.word_scores import score_words
from tests.support import SAMPLES, InProcess, names, picture, put

CAPTIONS = {
    "chelsea.png": "Asleep at home",
    "coffee.png": "Photographed by Kowalski. Negative 1987.12.4",
    "rocket.jpg": "Negative 1987.12.40",
    "astronaut.png": "Negative 1987.12.4.1",
    "coins.png": "A gift from Rose Baker",
    "brick.png": "The yard where the cat sleeps, a rose grows and the baker lives",
    "gravel.png": "Browning built this path, NH 97345",
    "grass.png": "A brown lawn, mown by young Smith",
    "moon.png": "山田太郎の写真",
}


@pytest.fixture(scope="module")
def captioned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("captioned") / "in"
    for number, (sample, caption) in enumerate(CAPTIONS.items()):
        put(folder / f"{number}{sample[-4:]}", (SAMPLES / sample).read_bytes())
        put(folder / f"{number}.txt", caption)
    with closing(InProcess(folder.parent / "library", ["decoder", "embedder"])) as local:
        local.index(folder)
        yield local


def shown(answer):
    return [list(CAPTIONS)[int(name[0])] for name in names(answer)]


@pytest.mark.parametrize("frame", ["{}", "a tabby cat {} looking at the camera"])
@pytest.mark.parametrize(
    ("name", "sample"),
    [
        ("kowalski", "coffee.png"),
        ("1987.12.4", "coffee.png"),
        ("1987.12.40", "rocket.jpg"),
        ("rose baker", "coins.png"),
        ("smith", "grass.png"),
        ("nh97345", "gravel.png"),
        ("Browning", "gravel.png"),
        ("山田太郎", "moon.png"),
    ],
)
def test_a_name_or_number_comes_first_alone_or_in_a_longer_query(captioned, frame, name, sample):
    assert shown(captioned.search(frame.format(name)))[0] == sample


def test_an_ordinary_word_in_a_caption_does_not_overrule_the_content(captioned):
    answer = captioned.search("a tabby cat looking at the camera")
    assert shown(answer)[0] == "chelsea.png"
    assert answer["hits"][0]["why"][0].startswith("content matches")


def test_weak_matches_come_last(captioned):
    answer = captioned.search("cat")
    good = [
        sample for sample, hit in zip(shown(answer), answer["hits"], strict=True) if not hit["weak"]
    ]
    assert sorted(good) == sorted(shown(answer)[:2]) == ["brick.png", "chelsea.png"]


def test_a_negated_word_also_steers_the_content(captioned):
    def place(query):
        return shown(captioned.search(query)).index("rocket.jpg")

    assert place("spaceflight -rocket") > place("spaceflight")


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    """300 pictures whose vectors are their shapes, with a few words each."""
    folder, random = tmp_path_factory.mktemp("shapes"), np.random.default_rng(5)
    for seed in range(300):
        put(
            folder / "in" / f"{seed}.jpg",
            picture(seed, tuple(random.integers(20, 200, 2).tolist())),
        )
        put(
            folder / "in" / f"{seed}.txt",
            " ".join(random.choice(["red", "barn", "dog", "sea", "fog"], 3)),
        )
    install_plugins(folder / "site", ruler="tests.plugins:Ruler")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder / "site")
        with closing(InProcess(folder / "library", ["decoder", "ruler"])) as local:
            local.index(folder / "in")
            yield local


@pytest.mark.parametrize(
    "boosts", [[], [Boost(range=Range(field="height", low=150, high=np.inf), weight=0.03)]]
)
@pytest.mark.parametrize("words", ["", "barn", "red barn fog"])
def test_a_short_list_is_the_start_of_the_whole_list(shapes, words, boosts):
    with shapes.library.catalog.read() as connection:
        index = IndexReader(Files(shapes.library.settings)).open(read_edition(connection))
        wide = {record.id for record in records.every(connection) if record.picture.width > 50}
    intent = Intent(find_terms(words), np.array([0.3, 0.1], np.float32), 0.3, boosts)
    where = index.alive & index.passing("number_width", lambda width: width > 50)
    ranker = partial(Ranker, index, intent, score_words(index, intent.terms.stems), where)
    whole = ranker().top(1000)
    assert {scored.id for scored in whole} == wide
    for depth in (1, 20, 100):
        assert ranker().top(depth) == whole[:depth]


def test_a_filter_applies_before_the_cut_so_pages_are_full(shapes):
    query = f"like:{shapes.search('width:>190')['hits'][0]['id']} barn width:<60 copies:all"
    pages, cursor = [], "0"
    while cursor:
        answer = shapes.search(query, limit=7, cursor=cursor)
        pages.append([hit["id"] for hit in answer["hits"]])
        cursor = answer["next"]
    narrow = [hit["id"] for hit in shapes.search("width:<60 copies:all", limit=1000)["hits"]]
    assert len(pages) > 5
    assert {len(page) for page in pages[:-1]} == {7}
    assert sorted(image_id for page in pages for image_id in page) == sorted(narrow)
    assert answer["total"] == len(narrow)
