import pytest

from picmesh.plugin import Context
from picmesh.settings import Settings
from picmesh_services.face_finder.plugin import FaceFinderPlugin


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return Context(cache, Settings().models, 1, frozenset({"analyze"}), print)


@pytest.fixture(scope="module")
def yunet(context):
    return FaceFinderPlugin().load(context)


@pytest.fixture(scope="module")
def classic(context):
    return FaceFinderPlugin(method="classic").load(context)
