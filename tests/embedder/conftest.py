import pytest
from platformdirs import user_cache_path

from picmesh.plugin import Context
from picmesh_services.embedder.encoders import prepare
from picmesh_services.embedder.plugin import EmbedderPlugin
from picmesh_services.embedder.vocabulary import Vocabulary


@pytest.fixture(scope="package")
def context():
    """With the user's own cache, so that the graphs are built once for all runs."""
    calls = frozenset({"analyze", "interpret"})
    return Context(user_cache_path("picmesh"), None, 2, calls, lambda line: None)


@pytest.fixture(scope="package")
def embedder(context):
    return EmbedderPlugin().load(context)


@pytest.fixture(scope="package")
def vocabulary(context):
    return Vocabulary(prepare("fast", context))
