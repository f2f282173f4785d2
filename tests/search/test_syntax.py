import os
import unicodedata
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from picmesh.errors import BadInput, TooLarge
from picmesh.locations import address_of, child
from picmesh.words import tokens
from picmesh_gateway.index.names import names_in
from picmesh_gateway.ranges import number_span, parse_range
from picmesh_gateway.search.query import Filter, Query, Words, parse


@pytest.mark.parametrize(
    ("text", "words", "filters"),
    [
        (
            'jet "china lake" -dusk',
            [Words("jet"), Words("china lake", True), Words("dusk", False, True)],
            [],
        ),
        (
            "“china lake” -„red barn“",
            [Words("china lake", True), Words("red barn", True, True)],
            [],
        ),
        ('"never closed', [Words("never closed", True)], []),
        (
            'F-18 - 16:9 5" http://a.org note:',
            list(map(Words, ["F-18", "-", "16:9", '5"', "http://a.org", "note:"])),
            [],
        ),
        (
            '-in:"a, b",c type:gif',
            [],
            [Filter("in", ("a, b", "c"), True), Filter("type", ("gif",))],
        ),
        ("in:s3://bucket/x", [], [Filter("in", ("s3://bucket/x",))]),
    ],
)
def test_parsing(text, words, filters):
    assert parse(text) == Query(tuple(words), tuple(filters))


def test_limits_are_named():
    with pytest.raises(TooLarge, match="2,000 characters"):
        parse("a" * 2001)
    with pytest.raises(TooLarge, match="200 words"):
        parse("a " * 201)


plain = (
    st.text(st.characters(categories=["L", "N"]) | st.sampled_from(" ,:'"), min_size=1)
    .map(str.strip)
    .filter(bool)
)
terms = st.builds(Words, plain, st.just(True), st.booleans()) | st.builds(
    Filter,
    st.sampled_from(["in", "größe"]),
    st.lists(plain, min_size=1, max_size=3).map(tuple),
    st.booleans(),
)


@given(st.lists(terms, max_size=6))
def test_a_written_query_reads_back(written):
    def spell(term):
        if isinstance(term, Words):
            return f'{"-" * term.negated}"{term.text}"'
        return f"{'-' * term.negated}{term.name}:" + ",".join(f'"{value}"' for value in term.values)

    query = parse("  ".join(map(spell, written)))
    assert [*query.words, *query.filters] == sorted(
        written, key=lambda term: isinstance(term, Filter)
    )


@given(st.text(st.sampled_from('ab1 -:,"') | st.characters()))
def test_no_letter_of_a_query_is_lost(text):
    with suppress(BadInput):
        query = parse(text)
        kept = "".join([*(words.text for words in query.words), *map(str, query.filters)])
        assert sorted(filter(str.isalpha, kept)) == sorted(filter(str.isalpha, text))


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        (">2000", 2001, 2000),
        ("<=10k", 10_000, 10_001),
        ("1.5mb..", 1.5e6, 1e6),
        ("2..4", 4, 5),
        ("-3", -3, 3),
    ],
)
def test_ranges(text, inside, outside):
    bounds = parse_range(text, number_span)
    assert all(bound.admits(inside) for bound in bounds)
    assert not all(bound.admits(outside) for bound in bounds)


@pytest.mark.parametrize("text", ["wide", ">", "..", "1..2..3", "1..x", "nan", "1e999"])
def test_what_is_no_range(text):
    assert parse_range(text, number_span) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dänemark, Łódź; STRAßE", ["danemark", "lodz", "strasse"]),
        ("IMG_0042 ＦＡ１８", ["img", "0042", "fa", "18"]),
        ("東京のバス", ["東", "京", "の", "バ", "ス"]),
        ("हिंदी Ελλάδα", ["हिंदी", "ελλαδα"]),
    ],
)
def test_tokens(text, expected):
    assert tokens(text) == expected


@given(st.text())
def test_tokens_ignore_the_normal_form_and_hold_no_separator(text):
    found = tokens(text)
    assert found == tokens(unicodedata.normalize("NFD", text))
    assert " ".join(found).split() == found
    assert "|" not in "".join(found)


def test_names_are_runs_of_capitals_and_numbers():
    found = set(
        names_in("Dogs meet Mr. Brown's friend Rose Baker, 1987.12.4. Later Two left, 2 stayed.")
    )
    assert found - {"mr", "brown", "rose", "baker", "two"} == {
        "mr_brown",
        "rose_baker",
        "1987_12_4",
        "later_two",
    }
    assert "baker" in found


@given(st.binary(min_size=1).filter(lambda name: b"/" not in name))
def test_any_file_name_survives_as_a_location(name):
    location = child("file:///a", os.fsdecode(name))
    assert b"\0" not in location.encode()
    assert os.fsencode(address_of(location)) == b"/a/" + name
