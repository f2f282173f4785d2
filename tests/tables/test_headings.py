import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picmesh_gateway.tables.headings import columns_by_field, field_name


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        (" Accession No. ", "accession_no"),
        ("Année (approx.)", "annee_approx"),
        ("Größe", "grosse"),
        ("Ｗｉｄｔｈ: cm", "width_cm"),
        ("Район", "район"),
        ("ページ", "ページ"),
        ("शीर्षक", "शीर्षक"),
        ("#", ""),
    ],
)
def test_field_name(heading, name):
    assert field_name(heading) == name


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_a_name_can_be_typed_as_a_filter(heading):
    name = field_name(heading)
    assert field_name(name) == name
    assert not set(name) & set(' :,"-*')


def test_a_path_is_preferred_to_a_number_and_a_date_to_a_year():
    assert columns_by_field(["Identifier", "Year", "Path", "Date taken"], {}) == {
        "identifier": [0],
        "year": [1],
        "file": [2],
        "date": [3],
    }


def test_one_column_can_serve_two_fields():
    assert columns_by_field(["Name"], {"file": "Name", "title": "Name"}) == {
        "file": [0],
        "title": [0],
    }
