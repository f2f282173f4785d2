"""Filters and suggestions, copies, downloads and corrections."""

import io
from zipfile import ZipFile

import pytest

from picmesh_gateway.http import archive
from tests.support import picture, put

TABLE = "file,keywords,shelf\na/cat.jpg,big cats;pets,1\nb/Cat.jpg,pets,2\n"


@pytest.fixture
def api(client, local, tmp_path):
    folder = tmp_path / "pictures"
    for name, seed in {
        "a/cat.jpg": 1,
        "b/Cat.jpg": 2,
        "c/x\\..\\y.jpg": 3,
        "d/gone.jpg": 4,
    }.items():
        put(folder / name, seed)
    for seed in (5, 6):
        put(folder / f"e/{seed}.jpg", seed)
        put(folder / f"e/{seed} again.jpg", seed)
    local.index(folder, table=put(folder / "captions.csv", TABLE))
    return client()


def ids(local, q):
    return [hit["id"] for hit in local.search(f"{q} sort:name")["hits"]]


def test_filters_and_suggestions(api):
    filters = {each["name"]: each for each in api.get("/api/v1/filters").json()}
    kinds = [filters[name]["kind"] for name in ("type", "width", "date", "shelf")]
    assert kinds == ["tag", "number", "built-in", "text"]
    assert "jpeg" in filters["type"]["values"]
    assert all(each["help"] for each in filters.values())

    expected = {
        "jet -ori": [("jet -orientation:", None)],
        "jet lands": [("jet orientation:landscape ", None)],
        "tag:": [("tag:pets ", 2), ('tag:"big cats" ', 1)],
        'a -tag:pets,"big c': [('a -tag:pets,"big cats" ', 1)],
        "tag:CAT": [('tag:"big cats" ', 1)],
        "sort:-d": [("sort:-date ", None)],
        "nothing:": [],
        '"tag:': [],
    }
    for q, wanted in expected.items():
        found = api.get("/api/v1/suggestions", params={"q": q}).json()
        assert [(each["q"], each["count"]) for each in found] == wanted, q


def test_groups_of_copies_come_a_page_at_a_time(api):
    first = api.get("/api/v1/copies", params={"limit": 1}).json()
    last = api.get("/api/v1/copies", params={"limit": 1, "cursor": first["next"]}).json()
    groups = first["groups"] + last["groups"]
    assert last["next"] is None
    assert [len(group[0]["locations"]) for group in groups] == [2, 2]
    assert groups[0][0]["id"] != groups[1][0]["id"]


def test_a_zip_has_each_file_under_a_safe_name_and_lists_those_missing(api, local, tmp_path):
    chosen = ids(local, "-in:e")
    (tmp_path / "pictures/d/gone.jpg").unlink()
    response = api.post("/api/v1/export/originals", data={"ids": ",".join(chosen * 2)})
    with ZipFile(io.BytesIO(response.content)) as unpacked:
        files = {name: unpacked.read(name) for name in unpacked.namelist()}
    assert b"gone.jpg: it is not there" in files.pop("missing.txt")
    table = api.post("/api/v1/export/table", data={"ids": ",".join(chosen)}).content
    assert files.pop("pictures.csv") == table
    assert b"big cats; pets" in table
    assert files == {"cat.jpg": picture(1), "Cat (2).jpg": picture(2), "x_.._y.jpg": picture(3)}

    first_chunk = next(archive.zipped(local.library, chosen))
    assert picture(1) in first_chunk
    assert picture(2) not in first_chunk


def test_refusals_come_before_the_download_and_name_the_cause(api, local):
    def refusal(method, path, **options):
        response = api.request(method, f"/api/v1{path}", **options)
        return response.status_code, response.json()["detail"]

    assert refusal("POST", "/export/originals", data={"ids": "0" * 12})[0] == 404
    too_many = refusal("POST", "/export/table", data={"ids": "," * 10_000})
    assert too_many == (413, "A download is limited to 10,000 pictures.")
    corrections = f"/images/{ids(local, '')[0]}/corrections/decoder"
    assert "cannot be taught" in refusal("PUT", corrections, json={"names": ["a"]})[1]
    assert "box" in refusal("PUT", corrections, json={"names": ["a"], "box": [0, 0, 2, 1]})[1]
    assert "cannot be taught" in refusal("POST", "/teach/decoder")[1]
