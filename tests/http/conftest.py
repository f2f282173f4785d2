import pytest
from fastapi.testclient import TestClient

from picmesh_gateway.http.app import create_app


@pytest.fixture
def client(local):
    """Makes a client of a new app on the `local` library, with some settings changed."""

    def make(**settings):
        local.library.settings = local.library.settings.model_copy(update=settings)
        return TestClient(
            create_app(local.library, local.caller, local.searcher), "http://localhost:8377"
        )

    return make
