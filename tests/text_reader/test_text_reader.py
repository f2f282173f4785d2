from contextlib import closing
from importlib.util import find_spec
from io import BytesIO

import pytest
from PIL import Image, ImageDraw, ImageFont

from picmesh.errors import Unavailable
from picmesh.plugin import Context
from picmesh.v1.service_pb2 import Output, Tag, Task
from picmesh_services.text_reader import plugin
from tests.support import SAMPLES, InProcess, put

needs_extra = pytest.mark.skipif(not find_spec("rapidocr"), reason="the extra ocr is not installed")


def jpeg(picture):
    picture.convert("RGB").save(out := BytesIO(), "JPEG", quality=90)
    return out.getvalue()


def sign(text, size=(400, 200), letters=40):
    picture = Image.new("RGB", size, "darkgreen")
    font = ImageFont.load_default(letters)
    ImageDraw.Draw(picture).text((size[0] / 2, size[1] / 2), text, "white", font, anchor="mm")
    return jpeg(picture)


@pytest.fixture(scope="module")
def context():
    return Context.bare("analyze")


@pytest.fixture(scope="module")
def service(context):
    return plugin.TextReaderPlugin().load(context)


def test_without_the_extra_it_says_what_to_install(monkeypatch, context):
    monkeypatch.setattr(plugin, "find_spec", lambda name: None)
    assert "'.[ocr]'" in plugin.TextReaderPlugin().describe().lacks
    with pytest.raises(Unavailable, match="the ocr extra"):
        plugin.TextReaderPlugin().load(context)


@needs_extra
def test_lines_come_in_order_with_their_boxes(service):
    output = service.analyze(Task(preview=sign("EMERGENCY\nEXIT")))
    assert [(text.field, text.value) for text in output.texts] == [("text", "EMERGENCY\nEXIT")]
    (x, y, width, height), second = output.facts["boxes"]
    assert x + width / 2 == pytest.approx(0.5, abs=0.03)
    assert 0.2 < y + height / 2 < 0.5 < second[1] + second[3] / 2 < 0.8


@needs_extra
def test_a_scanned_page(service):
    output = service.analyze(Task(preview=jpeg(Image.open(SAMPLES / "page.png"))))
    assert "segmentation" in output.texts[0].value


@needs_extra
@pytest.mark.parametrize(
    ("where", "kind", "is_read"),
    [("likely", "photo", False), ("likely", "map", True), ("everywhere", "photo", True)],
)
def test_only_what_is_likely_to_hold_writing_is_read(context, monkeypatch, where, kind, is_read):
    from picmesh_services.text_reader.reading import Reader

    read = []
    monkeypatch.setattr(Reader, "lines", lambda _, picture: read.append(picture) or [])
    task = Task(
        preview=jpeg(Image.open(SAMPLES / "moon.png")),
        needs={"photo-classifier": Output(tags=[Tag(field="kind", value=kind)])},
    )
    assert not plugin.TextReaderPlugin(where=where).load(context).analyze(task).texts
    assert bool(read) == is_read


@needs_extra
@pytest.mark.parametrize("size", [(1, 1), (640, 1), (1, 640), (4000, 20), (20, 4000)])
def test_slivers_are_read_without_blowing_up(service, size):
    needs = {"photo-classifier": Output(tags=[Tag(field="kind", value="logo")])}
    preview = jpeg(Image.new("RGB", size, "white"))
    assert not service.analyze(Task(preview=preview)).texts
    assert not service.analyze(Task(preview=preview, needs=needs)).texts


@needs_extra
def test_a_banner(service):
    output = service.analyze(Task(preview=sign("Summer sale", (1200, 40), letters=24)))
    assert list(output.facts["lines"]) == ["Summer sale"]


@needs_extra
def test_writing_is_found_by_plain_words_and_by_the_filter(tmp_path):
    put(tmp_path / "pictures" / "a.jpg", sign("EMERGENCY\nEXIT"))
    put(tmp_path / "pictures" / "exit.jpg", 1)
    with closing(InProcess(tmp_path / "library", ["decoder", "text-reader"], workers=1)) as local:
        local.index(tmp_path / "pictures")
        assert sorted(local.found("exit")) == ["a.jpg", "exit.jpg"]
        assert local.found("text:exit") == local.found('"emergency exit"') == ["a.jpg"]
        assert local.found("text:*") == ["a.jpg"]
        assert local.found("-text:exit") == ["exit.jpg"]
