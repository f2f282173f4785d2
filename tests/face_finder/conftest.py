from dataclasses import replace

import pytest

from picmesh.plugin import Context
from picmesh_services.face_finder.plugin import FaceFinderPlugin


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    return replace(Context.bare("analyze"), cache=tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def yunet(context):
    return FaceFinderPlugin().load(context)


@pytest.fixture(scope="module")
def classic(context):
    return FaceFinderPlugin(method="classic").load(context)
