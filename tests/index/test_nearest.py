"""Searching the sketches finds what scoring every vector would."""

import numpy as np
import pytest

from picmesh.settings import Settings
from picmesh_gateway.index import nearest as nearest_module
from picmesh_gateway.index.files import Files
from picmesh_gateway.index.nearest import nearest
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.index.rows import FORMAT, Layout
from picmesh_gateway.index.writer import IndexWriter
from picmesh_gateway.search.intent import Intent
from picmesh_gateway.search.ranking import Ranker
from picmesh_gateway.search.terms import find_terms
from picmesh_gateway.search.word_scores import score_words
from tests.index.made import record

DIMENSIONS = 63  # odd, which the sketch must pad


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    files, random = (
        Files(Settings(library=tmp_path_factory.mktemp("near"))),
        np.random.default_rng(0),
    )
    writer = IndexWriter.create(files, Layout(FORMAT, "space", DIMENSIONS), None)
    for numbers in (range(7000), range(6500, 9500), range(9500, 9800)):
        vectors = 1 + random.standard_normal((len(numbers), DIMENSIONS))
        batch = [
            record(n, vector if n % 50 else None, caption="barn" if n % 3 == 0 else "")
            for n, vector in zip(numbers, vectors, strict=True)
        ]
        writer.write(batch, (), ())
    assert [bool(names.sketch) for names in writer.edition.segments] == [True, True, False]
    return IndexReader(files).open(writer.edition)


def aim(seed):
    vector = np.random.default_rng(seed).standard_normal(DIMENSIONS, np.float32)
    return vector / np.linalg.norm(vector)


def barns(index, vector):
    intent = Intent(find_terms("barn"), vector, 0.2)
    return Ranker(index, intent, score_words(index, ["barn"]), index.alive)


@pytest.mark.parametrize("share", [1, 0.5, 0.1, 0.001])
@pytest.mark.parametrize("lifting", [False, True])
def test_the_best_that_pass_a_filter_are_found(index, share, lifting):
    random, rows = np.random.default_rng(1), np.arange(len(index))
    for seed in range(5):
        where = index.alive & (random.random(len(index)) < share)
        bonuses = (random.random(len(index)) ** 500).astype(np.float32) if lifting else None
        exact = index.dot_products(aim(seed), rows) + (bonuses if lifting else 0)
        passing = rows[where & index.has_vector]
        expected = passing[np.argsort(-exact[passing])][:20]
        assert list(nearest(index, aim(seed), where, 20, bonuses)[0]) == list(expected)


def test_a_deep_list_begins_with_the_short_one_and_holds_each_picture_once(index):
    def top(depth):
        return barns(index, aim(0)).top(depth)

    whole = top(20_000)
    blind_and_wordless = sum(n % 50 == 0 and n % 3 > 0 for n in range(9800))
    assert len({scored.id for scored in whole}) == len(whole) == 9800 - blind_and_wordless
    assert [scored.score for scored in whole] == sorted((s.score for s in whole), reverse=True)
    for depth in (20, 300, 2000):
        assert top(depth) == whole[:depth]


@pytest.mark.parametrize("bonus", [0.4, -1])
def test_a_bonus_that_many_share_leaves_the_order_to_their_vectors(index, bonus, monkeypatch):
    monkeypatch.setattr(nearest_module, "SPARE_CANDIDATES", 200)
    rows = np.flatnonzero(index.alive & index.has_vector)
    cosines = index.dot_products(aim(0), np.arange(len(index)))
    # The lifted are all far from the lead, or else all the leaders sink.
    sharing = cosines < 0.1 if bonus > 0 else cosines > 0.1
    bonuses = np.float32(bonus) * sharing
    expected = rows[np.argsort(-(cosines + bonuses)[rows])][:20]
    assert len(set(nearest(index, aim(0), index.alive, 20, bonuses)[0]) & set(expected)) >= 18


def test_wishes_that_cancel_out_leave_the_order_to_the_words(index):
    nothing = np.zeros(DIMENSIONS, np.float32)
    top = barns(index, nothing).top(20)
    assert index.holding("stems", ["barn"])[[scored.row for scored in top]].tolist() == [True] * 20
