"""Words and filters on a real index, without the encoder."""

from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picmesh.errors import BadInput, NotFound
from picmesh.locations import locate
from picmesh_gateway.index.scope import Scope
from picmesh_gateway.views import SearchRequest
from tests.support import InProcess, names, picture, put

TABLE = """file,caption,creator,date,Shelf No.,Type,keywords
a.jpg,A jet lands at China Lake,Dorothea Lange,1994-06-01,9,negative,navy;jets
b.gif,A lake in China,Walker Evans,1930s,10,print,
c.jpg,Helicopters over Dänemark,,c. 1920,,,navy
d.png,東京タワーの夜景,O'Neil,2004,100,,
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive") / "Pictures"
    put(folder / "Trips" / "2020" / "a.jpg", picture(1, (300, 100)))
    put(folder / "Trips" / "b.gif", picture(2, (200, 100), "GIF"))
    put(folder / "Trips old" / "c.jpg", picture(3, (100, 150)))
    put(folder / "d.png", picture(4, (50, 50), "PNG"))
    put(folder / "e.jpg", 5)
    with closing(InProcess(folder.parent / "library", workers=1)) as local:
        local.index(folder, table=put(folder / "t.csv", TABLE))
        local.folder = folder
        yield local


def letters(found):
    return "".join(name[0] for name in found)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("china lake", "ab"),
        ('"china lake"', "a"),
        ('"lake dorothea"', ""),  # a phrase does not run from one text into the next
        ("landing jets", "a"),
        ("-helicopter", "abde"),
        ('china -"china lake"', "b"),
        ("DANEMARK", "c"),
        ("東京", "d"),
        ("京東", ""),
        ("trips", "abc"),
        ("width:>=200", "ab"),
        ("side:100", "abc"),
        ("WIDTH:50,300", "ad"),
        ("-height:100..120", "cde"),
        ("size:<1", ""),
        ("size:>100", "abcde"),
        ("type:jpg", "ace"),
        ("type:gif,png", "bd"),
        ("type:negative", "a"),  # a column of the same name
        ("date:1990..1999", "a"),
        ("date:1935", "b"),
        ("date:<1930", "c"),
        ("-date:*", "e"),
        ("-date:>2000", "abce"),
        ("in:trips", "ab"),
        ("in:trips/2020", "a"),
        ('in:"trips old/"', "c"),
        ("in:archive0", ""),  # above the source
        ("creator:lange", "a"),
        ('creator:"lange dorothea"', ""),
        ("creator:o'neil", "d"),
        ("-caption:*", "e"),
        ("tag:navy -tag:jet", "c"),
        ("shelf_no:10", "b"),
        ("shelf_no:>9", "bd"),
        ('in:"x\' OR true --"', ""),
    ],
)
def test_query(archive, query, expected):
    assert "".join(sorted(letters(archive.found(query)))) == expected


def test_a_folder_can_be_named_in_full(archive):
    assert archive.found(f"in:{archive.folder}/Trips/2020") == ["a.jpg"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", "dabce"),
        ("sort:-date", "cbade"),
        ("sort:width", "abced"),
        ("sort:shelf_no", "abdec"),
        ("china sort:-creator", "ba"),
        ("china lake navy sort:words", "abc"),
        ("trips walker sort:words,-width", "bca"),
        ("trips walker sort:words,width", "bac"),
        ("unheard sort:words", ""),
    ],
)
def test_order(archive, query, expected):
    assert letters(archive.found(query)) == expected


def test_counts(archive):
    facets = archive.search("-in:2020", facets=["keywords", "date", "orientation"])["facets"]
    assert facets == {
        "keywords": {"navy": 1},
        "date": {"1920": 1, "1930": 1, "2004": 1},
        "orientation": {"landscape": 2, "portrait": 1, "square": 1},
    }


def test_each_hit_says_why(archive):
    (hit,) = archive.search("jets lange 2020 width:300")["hits"]
    assert hit["why"] == [
        "caption: jet",
        "creator: Lange",
        "keywords: jets",
        "folder: 2020",
        "passes width:300",
    ]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("creater:lange", "no filter called creater:. Did you mean creator?"),
        ("width:wide", "width:wide cannot be used"),
        ("orientation:portait", "Did you mean portrait?"),
        ("date:soon", "date:soon cannot be used"),
        ("date:1999..1990", "from low to high"),
        ("sort:colour", "sort:colour names no field"),
        ("sort:words", "needs words"),
        ("lake sort:width,date", "takes one field"),
        ("-sort:date", "cannot be negated"),
        ("like:nonsense", "No picture has the id 'nonsense'"),
    ],
)
def test_a_mistake_is_named(archive, query, message):
    with pytest.raises((BadInput, NotFound)) as error:
        archive.search(query)
    assert message in str(error.value)


fields = st.sampled_from(["in", "site", "creator", "type", "shelf_no", "caption"])
awkward = st.text(
    st.sampled_from("a1'\\%_;)-<.*") | st.characters(exclude_characters='"“”„«»＂「」'),
    min_size=1,
    max_size=8,
)


@settings(max_examples=60)
@given(fields, awkward.filter(lambda value: value.strip("\0").strip().strip("\0").strip()))
def test_a_filter_and_its_negation_divide_the_library(archive, field, value):
    passing, others = (archive.found(f'{sign}{field}:"{value}"') for sign in ("", "-"))
    assert "".join(sorted(letters(passing + others))) == "abcde"


def test_a_scope_hides_other_sources_paths_and_private_fields(archive):
    scope = Scope((locate(archive.folder / "Trips"),))
    archive.searcher.offer(scope)
    archive.index()

    def visit(q):
        return archive.searcher.search(SearchRequest(q=q), scope=scope)

    assert [hit.locations for hit in visit("china").hits] == [[], []]
    assert visit("trips").hits == visit("negative").hits == []
    assert visit("helicopters").hits == []
    for query in ("in:trips", "shelf_no:9", "gps:*", "sort:name"):
        with pytest.raises(BadInput):
            visit(query)
    with pytest.raises(NotFound):
        visit("like:" + archive.search("helicopters")["hits"][0]["id"])
    assert names(archive.search("helicopters")) == ["c.jpg"]
