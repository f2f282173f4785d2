import pytest

from picmesh.settings import Settings
from picmesh_gateway.index.files import Files


@pytest.fixture
def files(tmp_path):
    return Files(Settings(library=tmp_path))
