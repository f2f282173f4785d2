"""However its rows came to be spread over segments, the index answers as plain Python would."""

import math
from collections import Counter
from random import Random

import numpy as np
import pytest

from picmesh.vectors import unpack
from picmesh_gateway.index import mapped, merging
from picmesh_gateway.index.counting import count_numbers, count_shown
from picmesh_gateway.index.mapped import IndexUnreadable
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.index.rows import FORMAT, Layout, make_row
from picmesh_gateway.index.sorting import Order, first_rows
from picmesh_gateway.index.writer import IndexWriter
from picmesh_gateway.search.word_scores import score_words
from tests.index.made import id_of, record

LAYOUT = Layout(FORMAT, "space", 3)
WORDS = ["red", "barn", "dog", "sea", "東"]


def random_record(random, number):
    return record(
        number,
        [random.gauss(0, 1) for _ in range(3)] if random.random() < 0.8 else None,
        random.sample(["red", "rose", "blue"], random.randrange(3)),
        {"width": random.randrange(4)} if random.random() < 0.7 else None,
        caption=" ".join(random.choices(WORDS, k=random.randrange(6))),
        shelf=random.choice(["", "9", "10", "box 9", "box 10"]),
    )


@pytest.fixture(params=range(4))
def written(request, files, monkeypatch):
    """An index after many additions, changes and removals, and the records that it should hold."""
    monkeypatch.setattr(merging, "SMALL", 4)
    monkeypatch.setattr(merging, "FULL", 40)
    random, model = Random(request.param), {}
    writer = IndexWriter.create(files, LAYOUT, None)
    for _ in range(25):
        numbers = random.sample(range(200), random.randrange(1, 25))
        gone, batch = [id_of(n) for n in numbers[::5]], [random_record(random, n) for n in numbers]
        batch = [each for each in batch if each.id not in gone]
        writer.write(batch, (), gone)
        files.keep_only(writer.edition.files)
        model = {i: r for i, r in model.items() if i not in gone} | {r.id: r for r in batch}
    index = IndexReader(files).open(writer.edition)
    assert len(index.segments) > 1
    assert not index.alive.all()
    return index, sorted(model.values(), key=lambda each: each.occurrences[0].location)


def ids(index, mask):
    return sorted(index.ids(np.flatnonzero(mask & index.alive)))


def width(each):
    return each.results["service"].output.numbers.get("width")


def test_filters(written):
    index, model = written

    def having(test):
        return sorted(each.id for each in model if test(each))

    assert ids(index, index.alive) == having(bool)
    assert ids(index, index.tagged("color:red")) == having(lambda r: "red" in r.tags("color"))
    assert ids(index, index.passing("number_width", lambda w: w >= 1)) == having(width)
    assert ids(index, index.among([model[3].id, "unknown"])) == [model[3].id]
    nines = index.showing_number("shelf", lambda number: number < 10)
    assert ids(index, nines) == having(lambda r: r.first("shelf") == "9")
    for phrase in ("red barn", "dog dog", "sea 東 red", "barn", "red zebra"):
        expected = having(lambda r, phrase=phrase: phrase in (r.first("caption") or ""))
        assert ids(index, index.in_sequence("words", phrase.split())) == expected


def test_counts(written):
    index, model = written

    def counted(table):
        return dict(zip(*table.to_pydict().values(), strict=True))

    red, reds = (
        index.alive & index.tagged("color:red"),
        [r for r in model if "red" in r.tags("color")],
    )
    colors = Counter(color for each in reds for color in each.tags("color"))
    widths = Counter(f"{width(each):g}" for each in reds if width(each) is not None)
    assert counted(count_shown(index, red, "color")) == colors
    assert counted(count_numbers(index, red, "number_width")) == widths
    assert counted(count_shown(index, red, "col")) == {}


@pytest.mark.parametrize("descending", [False, True])
def test_orders(written, descending):
    index, model = written
    shelves = {"9": 0, "10": 1, "box 9": 2, "box 10": 3}
    keys = {
        Order(descending, column="number_width"): width,
        Order(descending, field="shelf"): lambda each: shelves.get(each.first("shelf")),
        Order(descending): lambda each: each.occurrences[0].location,
    }
    for order, key in keys.items():
        having = sorted((r for r in model if key(r) is not None), key=key, reverse=descending)
        expected = [each.id for each in (*having, *(r for r in model if key(r) is None))]
        for count in (1, 7, len(model) - 3, 1000):
            assert index.ids(first_rows(index, index.alive, order, count)) == expected[:count]


def test_scores(written):
    index, model = written
    rows = np.concatenate([np.flatnonzero(index.among([each.id])) for each in model])
    aim = np.array([1, 2, 3], np.float32)
    products = [unpack(v) @ aim if (v := r.vector("space")) else math.nan for r in model]
    assert index.dot_products(aim, rows) == pytest.approx(products, abs=1e-5, nan_ok=True)

    stems = [make_row(each, (), LAYOUT).stems for each in model]
    mean, expected = np.mean([len(each) for each in stems]), np.zeros(len(model))
    for word in ("dog", "sea"):
        holders = sum(word in each for each in stems)
        rarity = math.log(1 + (len(model) - holders + 0.5) / (holders + 0.5))
        for n, each in enumerate(stems):
            times = each.count(word)
            expected[n] += rarity * times * 2.2 / (times + 1.2 * (0.25 + 0.75 * len(each) / mean))
    scores = score_words(index, ["dog", "sea"])
    assert scores.bm25[rows] == pytest.approx(expected, abs=1e-4)
    assert list(scores.holds_all[rows]) == [{"dog", "sea"} <= set(each) for each in stems]


def test_removing_everything_leaves_no_file(files, tmp_path):
    writer = IndexWriter.create(files, LAYOUT, None)
    writer.write([record(1), record(2)], (), ())
    before = IndexReader(files).open(writer.edition)
    writer.write([], (), [id_of(1), id_of(2)])
    files.keep_only(writer.edition.files)
    assert not list((tmp_path / "index").iterdir())
    assert ids(before, before.alive) == sorted([id_of(1), id_of(2)]), "a search under way goes on"


def test_damage_in_a_large_file_is_not_copied_by_a_merge(files, tmp_path, monkeypatch):
    monkeypatch.setattr(mapped, "_ALWAYS_VERIFIED", 0)
    writer = IndexWriter.create(files, LAYOUT, None)
    writer.write([record(1, [1, 0, 0])], (), ())
    (tmp_path / "index" / writer.edition.segments[0].vectors).write_bytes(b"\1" * 6)
    writer = IndexWriter(files, writer.edition)
    with pytest.raises(IndexUnreadable, match="damaged"):
        writer.write([record(2, [0, 1, 0])], (), ())


@pytest.mark.parametrize("kept", [0, 0.5, 0.98])
def test_a_large_file_that_cannot_be_parsed_counts_as_damage(files, tmp_path, monkeypatch, kept):
    monkeypatch.setattr(mapped, "_ALWAYS_VERIFIED", 0)
    writer = IndexWriter.create(files, LAYOUT, None)
    writer.write([record(1)], (), ())
    content = (path := tmp_path / "index" / writer.edition.segments[0].columns).read_bytes()
    path.write_bytes(
        content[: int(kept * len(content))].ljust(len(content) - 10, b"\0") + content[-10:]
    )
    with pytest.raises(IndexUnreadable):
        IndexReader(files).open(writer.edition)


def test_a_plug_in_s_nonsense_does_not_stop_the_index(files):
    odd = record(1, [1, 2], caption="dog")
    odd.results["service"].output.terms.add(text="dog", weight=math.nan)
    writer = IndexWriter.create(files, LAYOUT, None)
    writer.write([odd], (), ())
    index = IndexReader(files).open(writer.edition)
    assert (index.holding("stems", ["dog"])[0], index.has_vector[0]) == (True, False)


def test_a_reader_that_is_overtaken_keeps_what_it_has_fetched(files, monkeypatch):
    monkeypatch.setattr(merging, "SMALL", 4)
    writer, reader, fetched = IndexWriter.create(files, LAYOUT, None), IndexReader(files), []
    writer.write([record(number) for number in range(50)], (), ())
    writer.write([record(50)], (), ())
    old = writer.edition
    writer.write([record(51)], (), ())
    files.keep_only(writer.edition.files)
    with pytest.raises(IndexUnreadable, match="missing"):
        reader.open(old)
    mapping = files.map
    monkeypatch.setattr(files, "map", lambda name: fetched.append(name) or mapping(name))
    assert len(reader.open(writer.edition)) == 52
    assert set(fetched) == writer.edition.files - old.files


@pytest.mark.parametrize("batch", [7, 100, 1000])
def test_merging_keeps_segments_few_and_rewrites_each_row_seldom(batch):
    sizes, rewritten, most = [], 0, 0
    for _ in range(total := 300_000 // batch):
        sizes.append(batch)
        for group in merging.plan_merges(sizes, sizes):
            merged = sum(sizes[number] for number in group)
            sizes = [size for number, size in enumerate(sizes) if number not in group] + [merged]
            rewritten += merged * (merged > merging.SMALL)
        most = max(most, len(sizes))
    assert most <= 20
    assert max(sizes) <= merging.FULL + batch
    assert rewritten <= 7 * total * batch
