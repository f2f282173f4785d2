"""Teaching, and a service's say in search, with a plug-in that learns one width for each label."""

import io
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from benchmarks.rig import servers
from benchmarks.rig.probes import install_plugins
from picmesh.errors import BadInput
from picmesh.locations import locate
from picmesh.v1.service_pb2 import Label
from picmesh_gateway.backup import back_up, restore
from picmesh_gateway.catalog import labels
from picmesh_gateway.ingest.sidecars import read_sidecar
from picmesh_gateway.suggestions import write_sidecars
from picmesh_gateway.tables.reading import read_table
from picmesh_gateway.teaching import lessons
from picmesh_gateway.teaching.sources import from_table
from tests.support import InProcess, picture, put

WIDTHS = [*range(40, 46), *range(200, 206)]


@pytest.fixture
def catalog_url(request):
    if getattr(request, "param", "sqlite") == "sqlite":
        yield None
        return
    with servers.postgres() as server:
        yield server.new_database()


@pytest.fixture
def school(tmp_path, monkeypatch, catalog_url):
    install_plugins(tmp_path / "site", pupil="tests.plugins:Pupil")
    monkeypatch.syspath_prepend(tmp_path / "site")
    for width in WIDTHS:
        put(tmp_path / "in" / f"{width}.jpg", picture(width, (width, 50)))
    with closing(
        InProcess(tmp_path / "library", ["decoder", "pupil"], workers=1, catalog_url=catalog_url)
    ) as local:
        local.index(tmp_path / "in")
        yield local


def read(local, table):
    return from_table(local.library, table, read_table(table))[0]


def teach(local, table, small="narrow", large="wide"):
    rows = "".join(f"{w}.jpg,{small if w < 100 else large}\n" for w in WIDTHS if w not in (45, 205))
    given = read(local, put(table, f"file,labels\n{rows}"))
    taught = lessons.teach(local.library, local.caller, "pupil", {locate(table): given})
    local.index()
    return taught


@pytest.mark.parametrize("catalog_url", ["sqlite", "postgresql"], indirect=True)
def test_teaching_updates_the_library_and_reruns_nothing_else(school, tmp_path):
    assert school.found("shape:wide") == []
    taught = teach(school, tmp_path / "t.csv")
    assert (taught.examples, taught.held_out, taught.before, taught.after) == (10, 2, None, 1)
    assert school.found("shape:wide") == [f"{width}.jpg" for width in range(200, 206)]
    assert school.status().services["decoder"].results == len(WIDTHS)

    teach(school, tmp_path / "t.csv", large="<broad & long>")  # the same table, corrected
    assert school.found("shape:wide") == []
    assert (
        write_sidecars(
            school.library, school.searcher.every_match("width:205"), "shape", tmp_path / "xmp"
        )
        == 1
    )
    suggested = read_sidecar("a.xmp", (tmp_path / "xmp" / "in" / "205.jpg.xmp").read_bytes())
    assert [(text.field, text.value) for text in suggested] == [("keywords", "<broad & long>")]

    back_up(school.library, tmp_path / "backup", print)
    lessons.forget(school.library, "pupil")
    school.index()
    assert school.found("shape:*") == []
    with closing(InProcess(tmp_path / "restored", ["decoder", "pupil"], workers=1)) as restored:
        restore(tmp_path / "backup", restored.library, print)
        restored.index(put(tmp_path / "new.jpg", picture(1, (30, 50))))
        assert "new.jpg" in restored.found("shape:narrow")


def test_a_lesson_that_fails_leaves_no_labels(school, tmp_path):
    with pytest.raises(BadInput, match="two labels"):
        teach(school, tmp_path / "t.csv", "same", "same")
    with pytest.raises(BadInput, match="these can: pupil"):
        lessons.teach(school.library, school.caller, "decoder", {})
    with school.library.catalog.read() as connection:
        assert labels.load(connection, "pupil") == {}


def test_a_correction_overrules_the_table(school, tmp_path):
    teach(school, tmp_path / "t.csv")
    lessons.correct(
        school.library, "pupil", school.search("width:40")["hits"][0]["id"], Label(names=["tiny"])
    )
    lessons.teach(school.library, school.caller, "pupil", {})
    school.index()
    assert "40.jpg" in school.found("shape:tiny")


def test_boxes_and_masks_become_fractions_and_regions(school, tmp_path):
    Image.fromarray(np.array([[0, 1], [2, 2]], np.uint8)).save(tmp_path / "m.png")
    rows = (
        "file,labels,x,y,width,height,mask,value\n200.jpg,a,50,25,400,10,,\n200.jpg,b,,,,,m.png,2\n"
    )
    ((boxed, masked),) = read(school, put(tmp_path / "t.csv", rows)).values()
    box = boxed.box
    assert (box.x, box.y, box.width, box.height) == pytest.approx((0.25, 0.5, 0.75, 0.2))
    assert np.asarray(Image.open(io.BytesIO(masked.mask))).tolist() == [[0, 0], [255, 255]]
    with pytest.raises(BadInput, match="line 2: the box lies outside"):
        read(school, put(tmp_path / "t.csv", "file,labels,x,y,width,height\n40.jpg,a,90,0,5,5\n"))


def test_a_service_explains_its_filter_and_takes_a_second_look(school):
    assert [abs(hit["width"] - 203) for hit in school.search("shape:near-203")["hits"]] == [
        0,
        1,
        1,
        2,
        2,
    ]
    assert school.found("shape:near-203 -width:202 sort:width") == [
        f"{w}.jpg" for w in (205, 204, 203, 201)
    ]
    with pytest.raises(BadInput, match="cannot be negated"):
        school.search("-shape:near-203")
    with pytest.raises(BadInput, match="shape:near-x cannot be used: give a width"):
        school.search("shape:near-x")
