"""What is rerun, and what is not, when services and their inputs change."""

import multiprocessing
from contextlib import closing

import pytest

from benchmarks.rig.probes import install_plugins
from picmesh.errors import BadInput
from picmesh_gateway import curation
from picmesh_gateway.catalog import records
from picmesh_gateway.jobs import running
from picmesh_gateway.transport import pool
from tests import plugins
from tests.support import InProcess, names, picture, put, wait_for


@pytest.fixture
def with_services(tmp_path, monkeypatch):
    install_plugins(tmp_path / "site", counter="tests.plugins:Counter", ruler="tests.plugins:Ruler")
    monkeypatch.syspath_prepend(tmp_path / "site")
    for width in (50, 52, plugins.REFUSED):
        put(tmp_path / "in" / f"{width}.jpg", picture(width, (width, 50)))
    put(tmp_path / "in" / "50.txt", "a long enough caption")

    def reopen(*services, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"PICMESH_{name}", value)
        local = InProcess(tmp_path / "library", ["decoder", *services], workers=1)
        local.index(tmp_path / "in")
        return closing(local)

    return reopen


def delivered(local):
    return {name: service.results for name, service in local.status().services.items()}


def revisions(local):
    with local.library.catalog.read() as connection:
        return {record.id: record.revision for record in records.every(connection)}


def test_only_what_has_changed_is_rerun(with_services):
    with with_services("ruler"):
        pass
    with with_services("ruler", "counter") as local:
        assert delivered(local) == {"decoder": 3, "ruler": 3, "counter": 3}
        assert local.found("wordy:yes") == ["50.jpg"]
        curation.edit(
            local.library, local.search("52")["hits"][0]["id"], {"title": ["three more words"]}
        )
        local.index()
        assert delivered(local) == {"decoder": 3, "ruler": 3, "counter": 4}
        assert local.found("wordy:yes") == ["50.jpg", "52.jpg"]
    with with_services("ruler", "counter", COUNTER_VERSION="2") as local:
        assert delivered(local) == {"decoder": 3, "ruler": 3, "counter": 7}
    with with_services("ruler") as local:
        assert local.status().services["counter"].state == "off"
        assert local.found("wordy:no") == ["103.jpg"]


def test_a_service_without_its_model_delays_nothing_and_catches_up(with_services):
    with with_services("counter", COUNTER_MISSING_MODEL="1") as local:
        status = local.status()
        assert (status.images, status.pending, status.failed) == (3, 0, 0)
        counter = status.services["counter"]
        assert (counter.state, counter.detail) == ("unavailable", "put the model in its folder")
        before = revisions(local)
    with with_services("counter") as local:
        assert revisions(local) == before  # it is still missing, so nothing is indexed again
    with with_services("counter", COUNTER_MISSING_MODEL="0") as local:
        assert local.found("wordy:yes") == ["50.jpg"]


@pytest.mark.parametrize("dimensions", ["2", "3"])
def test_vectors_of_two_models_never_mix(with_services, dimensions):
    with with_services("ruler") as local:
        ids = {hit["width"]: hit["id"] for hit in local.search()["hits"]}
        assert names(local.search(f"like:{ids[50]}")) == ["50.jpg", "52.jpg", "103.jpg"]
    # The second model fails on one picture, which therefore keeps its old vector.
    with with_services("ruler", RULER_SPACE="second", RULER_DIMENSIONS=dimensions) as local:
        assert names(local.search(f"like:{ids[50]}")) == ["50.jpg", "52.jpg"]
        with pytest.raises(BadInput, match="no vector"):
            local.search(f"like:{ids[plugins.REFUSED]}")


def test_an_idle_worker_ends_and_the_next_picture_starts_another(local, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0.2)
    others = set(multiprocessing.active_children())
    with running(local.library, ["combiner", "indexer"]):
        for count in (1, 2):
            local.scan(put(tmp_path / "in" / f"{count}.jpg", count).parent)
            wait_for(lambda count=count: local.status().images == count, "the picture")
            wait_for(lambda: set(multiprocessing.active_children()) <= others, "the workers to end")
