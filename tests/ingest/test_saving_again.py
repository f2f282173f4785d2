"""What becomes of edits, table rows and labels when another file takes a picture's place."""

import io

import pytest
from PIL import ExifTags, Image, ImageEnhance

from picmesh.v1.ingest_pb2 import Change
from picmesh.v1.service_pb2 import Box, Label
from picmesh_gateway import curation
from picmesh_gateway.catalog import labels
from picmesh_gateway.catalog.labels import FROM_PAGE
from picmesh_gateway.combiner.sweeping import sweep
from picmesh_gateway.ingest.pushing import apply_change
from tests.support import SAMPLES, put

ALL = ("mine", "tabled", ["whole", "boxed"])
WITHOUT_BOXES = ("mine", "tabled", ["whole"])
NOTHING = (None, None, [])


def sample(name="astronaut.png"):
    with Image.open(SAMPLES / name) as opened:
        return opened.convert("RGB").resize((256, 256))


def jpeg(image, taken=None, **options):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    image.save(out := io.BytesIO(), "JPEG", exif=exif, **options)
    return out.getvalue()


def record_of(local, file):
    with local.library.catalog.read() as connection:
        return curation.identify(connection, str(file))


def written_of(local, file):
    record = record_of(local, file)
    with local.library.catalog.read() as connection:
        given = labels.corrections(connection, "pupil", record.id)
    return record.first("title"), record.first("caption"), [label.names[0] for label in given]


def annotate(local, file, content):
    table = put(file.parent.parent / "t.csv", f"file,caption\n{file.name},tabled\n")
    local.index(put(file, content).parent, table=table)
    image_id = record_of(local, file).id
    curation.edit(local.library, image_id, {"title": ["mine"]})
    given = [Label(names=["whole"]), Label(names=["boxed"], box=Box(width=0.5, height=0.5))]
    with local.library.catalog.write() as connection:
        labels.save(connection, "pupil", FROM_PAGE, {image_id: given})


def save(local, file, content):
    local.index(put(file, content).parent)
    while sweep(local.library):
        pass


@pytest.fixture
def file(local, tmp_path):
    annotate(local, path := tmp_path / "in" / "a.jpg", jpeg(sample()))
    return path


def test_a_picture_keeps_them_through_what_editors_do(local, file):
    brighter = ImageEnhance.Brightness(sample()).enhance(1.2)
    for content, expected in (
        (jpeg(sample(), comment="a keyword"), ALL),
        (jpeg(brighter, quality=50), ALL),
        (jpeg(brighter.crop((50, 10, 250, 220)).rotate(90, expand=True)), WITHOUT_BOXES),
    ):
        save(local, file, content)
        assert written_of(local, file) == expected
        assert local.found("title:mine tabled") == ["a.jpg"]
        with local.library.catalog.read() as connection:
            assert labels.count_pictures(connection, "pupil") == 1
        assert len(list((local.library.settings.library / "blobs").glob("previews/*/*"))) == 1


def test_another_picture_under_its_name_gets_none_and_takes_none_away(local, file):
    save(local, file, jpeg(sample("coffee.png")))
    assert written_of(local, file) == NOTHING
    curation.edit(local.library, record_of(local, file).id, {"title": ["coffee"]})
    save(local, file, jpeg(sample()))
    assert written_of(local, file) == ALL


def test_a_close_crop_is_known_by_the_moment_it_was_taken(local, tmp_path):
    file, taken = tmp_path / "in" / "a.jpg", "2020:05:06 07:08:09"
    annotate(local, file, jpeg(sample(), taken))
    save(local, file, jpeg(sample().crop((80, 20, 150, 100)), taken))
    assert written_of(local, file) == WITHOUT_BOXES


def test_they_outlast_a_save_that_could_not_be_decoded(local, file):
    save(local, file, b"half a file")
    save(local, file, jpeg(sample(), comment="a keyword"))
    assert written_of(local, file) == ALL


def test_the_later_edit_stands_when_the_earlier_bytes_come_back(local, file):
    save(local, file, jpeg(sample(), comment="a keyword"))
    curation.edit(local.library, record_of(local, file).id, {"title": ["later"]})
    save(local, file, jpeg(sample()))
    assert record_of(local, file).first("title") == "later"


def test_a_row_that_was_dropped_meanwhile_is_not_inherited(local, file, tmp_path):
    put(file, jpeg(sample(), dpi=(300, 300)))
    put(file.with_name("b.jpg"), 1)
    local.index(file.parent, table=put(tmp_path / "t.csv", "file,caption\nb.jpg,other\n"))
    assert written_of(local, file) == ("mine", None, ["whole", "boxed"])


def test_look_alikes_that_swap_names_keep_their_own(local, file):
    twin = file.with_name("b.jpg")
    save(local, twin, jpeg(sample(), quality=50))
    put(twin, file.read_bytes())
    save(local, file, jpeg(sample(), quality=50))
    assert (written_of(local, twin), written_of(local, file)) == (ALL, NOTHING)


def test_an_upload_inherits_too_but_keeps_an_edit_made_before_it_was_decoded(local):
    first = apply_change(local.library, Change(key="k", content=jpeg(sample()))).id
    curation.edit(local.library, first, {"title": ["old"], "creator": ["me"]})
    local.index()
    second = apply_change(local.library, Change(key="k", content=jpeg(sample(), comment="x"))).id
    curation.edit(local.library, second, {"title": ["new"]})
    local.index()
    assert local.found("title:new creator:me") == ["upload:k"]


def test_each_page_of_a_tiff_keeps_its_own(local, tmp_path):
    def scan(**options):
        pages = [sample("coffee.png")]
        sample().save(out := io.BytesIO(), "TIFF", save_all=True, append_images=pages, **options)
        save(local, tmp_path / "in" / "a.tif", out.getvalue())
        return local.search("sort:name")["hits"]

    curation.edit(local.library, scan()[1]["id"], {"caption": ["verso"]})
    assert [hit["caption"] for hit in scan(software="another")] == [None, "verso"]
