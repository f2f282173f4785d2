"""A damaged preview stays damaged, so no service may ask to be tried again."""

import pytest

from picmesh.host import ServiceHost
from picmesh.settings import Settings
from picmesh.v1.service_pb2 import Failure, Task
from tests.support import picture

READERS = [
    *("annotator", "face-finder", "feedback"),
    *("photo-classifier", "segmenter", "structure-analyzer"),
]


@pytest.mark.parametrize("name", READERS)
def test_a_damaged_preview_fails_for_good(name, tmp_path):
    host = ServiceHost(name, Settings(library=tmp_path))
    host.load(frozenset({"analyze"}), 1, print, embed_text=None)
    for preview in (b"no picture", picture(1)[:200]):
        failure = host.analyze(Task(version=host.description.version, preview=preview)).failure
        assert failure.kind == Failure.KIND_PERMANENT
        assert "not a readable JPEG" in failure.cause
