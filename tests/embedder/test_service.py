from io import BytesIO

import pytest

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Clause, Task
from picmesh.vectors import unpack
from picmesh_services.embedder.plugin import EmbedderPlugin
from tests.embedder.samples import pictures

SPACE = EmbedderPlugin().describe().space


def jpeg(picture):
    buffer = BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def library(embedder):
    photographs = ("astronaut", "cat", "coffee", "motorcycle", "rocket")
    return {
        name: unpack(embedder.analyze(Task(preview=jpeg(picture))).vector)
        for name, picture in pictures().items()
        if name in photographs
    }


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("cat", {"cat"}),
        ("Katze", {"cat"}),
        ("猫", {"cat"}),
        ("Motorrad", {"motorcycle"}),
        ("A cup of espresso on a red saucer, with a spoon.", {"coffee"}),
        ("submarine", set()),
        ("two giraffes walk across a dry plain", set()),
    ],
)
def test_good_matches(embedder, library, query, expected):
    meaning = embedder.interpret(Clause(text=query))
    assert meaning.vector.space == SPACE.name
    vector = unpack(meaning.vector)
    assert {name for name, each in library.items() if each @ vector >= meaning.good} == expected


def test_a_grey_crop_is_alike_its_original_only(embedder, library):
    crop = pictures()["motorcycle"].crop((60, 40, 700, 480)).convert("L")
    vector = embedder.analyze(Task(preview=jpeg(crop))).vector
    assert (vector.space, len(unpack(vector))) == (SPACE.name, SPACE.dimensions)
    alike = {name for name, each in library.items() if each @ unpack(vector) >= SPACE.alike}
    assert alike == {"motorcycle"}


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("kowalski with a sprinkler", ["kowalski"]),
        ("john and Quarrington skateboarding", ["john", "Quarrington"]),
        ("a young white dog frolicking on the beach", []),
        ("Eine Katze am Strand", []),
        ("собака и иванов", ["иванов"]),
        ("山田太郎の写真", ["山田太郎"]),
        ("kowalski's ab1234, kowalski", ["kowalski"]),
        ("", []),
    ],
)
def test_names(embedder, query, names):
    assert embedder.interpret(Clause(text=query)).names == names


@pytest.mark.parametrize("length", [0, 20, 2000])
def test_a_broken_preview_is_bad_input(embedder, length):
    with pytest.raises(BadInput, match="preview"):
        embedder.analyze(Task(preview=jpeg(pictures()["cat"])[:length]))


def test_precisions_share_a_space_but_not_a_version():
    fast, exact = (EmbedderPlugin(precision=each).describe() for each in ("fast", "exact"))
    assert fast.space == exact.space
    assert fast.version != exact.version
