import pytest
from PIL import Image

from picmesh.v1.service_pb2 import Output, Tag, Task
from tests.face_finder.pictures import ASTRONAUT, FACE, HEAD, group, jpeg
from tests.support import SAMPLES


def analyze(service, picture, *kinds):
    verdict = Output(tags=[Tag(field="kind", value=kind) for kind in kinds])
    needs = {"photo-classifier": verdict} if kinds else {}
    return service.analyze(Task(preview=jpeg(picture), needs=needs))


@pytest.fixture(params=["yunet", "classic"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_a_portrait(either, mode):
    output = analyze(either, ASTRONAUT.convert(mode))
    ((x, y, width, height),) = output.facts["boxes"]
    assert (x + width / 2, y + height / 2) == pytest.approx((0.44, 0.23), abs=0.03)
    assert dict(output.numbers) == {"faces": 1, "face": height}
    assert [(tag.field, tag.value) for tag in output.tags] == [("portrait", "half-body")]


@pytest.mark.parametrize("size", [(548, 640), (34, 40)])
def test_a_face_that_fills_the_frame(yunet, size):
    output = analyze(yunet, FACE.resize(size, Image.Resampling.LANCZOS))
    assert output.numbers["faces"] == 1
    assert output.numbers["face"] > 0.75
    assert output.facts["portrait"] == "close-up"


def test_a_group(yunet):
    assert analyze(yunet, group(3, head_height=80)).numbers["faces"] == 3


def test_a_crowd_whose_faces_are_too_small_for_the_first_look(yunet):
    assert 36 <= analyze(yunet, group(40, head_height=24)).numbers["faces"] <= 40


@pytest.mark.parametrize("name", ["chelsea.png", "coffee.png", "moon.png", "brick.png"])
def test_no_face_where_there_is_nobody(yunet, name):
    output = analyze(yunet, Image.open(SAMPLES / name))
    assert (dict(output.numbers), list(output.tags)) == ({"faces": 0}, [])


@pytest.mark.parametrize("size", [(1, 1), (640, 1), (1, 640), (4000, 20)])
def test_slivers(either, size):
    assert analyze(either, HEAD.resize(size)).numbers["faces"] == 0


def test_classic_searches_only_where_there_is_skin(classic):
    red, green, blue = ASTRONAUT.split()
    assert analyze(classic, Image.merge("RGB", (blue, green, red))).numbers["faces"] == 0


def test_kinds_that_hold_no_faces_are_skipped(yunet, classic):
    assert analyze(yunet, HEAD, "map", "graphic").facts["skipped"] == "map"
    assert analyze(yunet, HEAD, "painting", "graphic").numbers["faces"] == 1
    assert analyze(classic, HEAD, "painting", "graphic").numbers["faces"] == 0
