"""The page's pure parts, and what it renders when services are absent."""

from urllib.parse import parse_qs, urlsplit

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from picmesh.v1.service_pb2 import Description, Field
from picmesh_gateway.http.app import create_app
from picmesh_gateway.http.teaching_routes import Correction
from picmesh_gateway.search.query import Filter, parse
from picmesh_gateway.web.address import Address, search_for
from picmesh_gateway.web.labelling import label_rows
from picmesh_gateway.web.rendering import templates
from picmesh_gateway.web.shapes import Findings, Thing, layers
from tests.support import put


def query_in(link):
    return parse_qs(urlsplit(link).query).get("q", [""])[0]


@given(st.text("a1 ,:-/>*.&#é", min_size=1).map(str.strip).filter(bool))
def test_a_link_to_any_value_reads_back_as_that_value(value):
    assert parse(query_in(search_for("tag", value))).filters == (Filter("tag", (value,)),)


def test_links_change_one_filter_and_keep_the_rest():
    address = Address('jet -"china lake" kind:map,chart -in:"old scans"', marks="a,-b")
    rest = 'jet -"china lake" {}-in:"old scans"'
    assert query_in(address.toggled("kind", "map")) == rest.format("kind:chart ")
    assert query_in(address.only("kind", "")) == rest.format("")
    assert query_in(address.toggled("faces", "1")) == f"{address.q} faces:1"
    assert address.without_mark("b").endswith("marks=a")


def test_facts_of_another_shape_are_listed_and_not_drawn():
    facts = {"lines": ["first", "second"], "region": "Kent", "boxes": [[0, 0, 1, 1]]}
    findings = Findings.of(facts)
    assert findings.plain == {"lines": ["first", "second"], "region": "Kent"}
    assert [layer.title for layer in layers({"reader": findings})] == ["Boxes of reader"]


def test_a_regions_name_stands_inside_it():
    ell = [[0, 0], [0.2, 0], [0.2, 0.7], [1, 0.7], [1, 1], [0, 1]]
    assert Thing(name="ell", box=[0, 0, 1, 1], outline=ell).middle[1] > 0.7
    assert Thing(name="box", box=[0, 0.5, 0.5, 0.5]).middle == (0.25, 0.75)


def test_a_service_without_objects_has_one_label_for_the_picture():
    kind = Field(name="kind", kind=Field.KIND_TAG, values=["photo", "map"])
    described = Description(name="sorter", fields=[kind])
    (row,) = label_rows(described, Findings.of({"kind": "photo"}), [Correction(names=["map"])])
    assert (row.said, row.corrected, row.options) == (["photo"], ["map"], ["photo", "map"])


@pytest.mark.parametrize(
    ("address", "is_link"),
    [
        ("https://example.org/a.jpg", True),
        ("javascript:alert(1)//http://", False),
        ("data:text/html,x", False),
        ("//example.org", False),
    ],
)
def test_only_web_addresses_become_links(address, is_link):
    assert ("<a " in templates.get_template("parts.html").module.place(address)) == is_link


def test_with_only_a_decoder_it_offers_only_what_works(local, tmp_path):
    client = TestClient(create_app(local.library, local.caller, local.searcher), "http://localhost")
    empty = client.get("/")
    assert "No pictures yet" in empty.text
    assert "script-src 'self';" in empty.headers["content-security-policy"]

    local.index(put(tmp_path / "pictures" / "a.jpg", 1).parent)
    image = local.search()["hits"][0]["id"]
    for path in ("/", "/facets", "/copies", "/status", f"/images/{image}"):
        assert client.get(path).status_code == 200, path
    shown = client.get("/").text + client.get(f"/images/{image}").text
    assert "a.jpg" in shown
    for control in ("data-mark", "data-switch", 'id="by-picture"', 'id="similar"', 'id="part"'):
        assert control not in shown
    for path in ("/?offset=-1", "/?example=x", "/?marks=a", "/?q=like:%3Cb%3E"):
        assert "data-problem" in client.get(path).text, path
