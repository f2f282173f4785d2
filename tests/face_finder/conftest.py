import pytest

from picmesh.plugin import Context
from picmesh_services.face_finder.plugin import FaceFinderPlugin
from tests.face_finder.pictures import MODELS


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return Context(tmp_path_factory.mktemp("cache"), MODELS, 1, frozenset({"analyze"}), print)


@pytest.fixture(scope="module")
def yunet(context):
    return FaceFinderPlugin().load(context)


@pytest.fixture(scope="module")
def classic(context):
    return FaceFinderPlugin(method="classic").load(context)
