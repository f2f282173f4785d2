"""PostgreSQL and S3 in place of a folder, and moving a library between the two."""

import json

import pytest

from benchmarks.rig.clients import picture
from picmesh.errors import BadInput, Unavailable
from picmesh.settings import Settings
from picmesh_gateway.catalog.locks import Held
from picmesh_gateway.describing import find_image
from picmesh_gateway.library import Library


def succeed(cluster, *arguments, **variables):
    done = cluster.run(*arguments, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout


def keys(remote, prefix):
    return {meta["path"] for meta in remote.bucket.objects.list(prefix).collect()}


def test_a_prefix_is_a_source_like_a_folder(remote):
    objects, source = remote.bucket.objects, f"s3://{remote.bucket.name}/album"
    objects.put("album/a.png", picture(200, "red"))
    objects.put("album/1990/b.png", picture(201, "green"))
    objects.put("album/1990/b.txt", b"A lawn")
    objects.put("album-private/c.png", picture(202))

    def index():
        succeed(remote.cluster, "index", source)
        hits = remote.api.read("/search", q=f"in:{source}")["hits"]
        return {place.removeprefix(source): hit for hit in hits for place in hit["locations"]}

    first = index()
    assert {place: hit["caption"] for place, hit in first.items()} == {
        "/a.png": None,
        "/1990/b.png": "A lawn",
    }
    # A notification that comes after the scan still gets its event.
    bucket, key = {"name": remote.bucket.name}, {"key": "album/a.png"}
    remote.bus.ingest({"Records": [{"s3": {"bucket": bucket, "object": key}}]})
    remote.bus.await_event(f"{source}/a.png", "indexed", id=first["/a.png"]["id"])
    original = remote.api.get(f"/images/{first['/a.png']['id']}/original")
    assert original.content == picture(200, "red")

    decoded = remote.api.service("decoder")["results"]
    objects.put("album/moved.png", picture(200, "red"))
    objects.delete(["album/a.png", "album/1990/b.png"])
    assert list(index()) == ["/moved.png"]
    assert remote.api.service("decoder")["results"] == decoded


def test_a_library_moves_to_a_folder_and_back_to_postgresql_and_s3(remote, postgres, tmp_path):
    cluster, api = remote.cluster, remote.api
    image = api.upload(picture(210, "blue"), caption="A lagoon")
    api.patch(f"/images/{image}", json={"title": "Low tide"}).raise_for_status()
    api.settled()
    assert f"blobs/uploads/{image[:2]}/{image}" in keys(remote, "blobs")
    assert keys(remote, "index")
    assert not list((cluster.folder / "library").glob("[bci]*")), "no blobs, catalog or index"

    succeed(cluster, "backup", tmp_path / "backup")
    with Library(Settings(library=tmp_path / "backup"), create=False) as backup:
        assert find_image(backup, image).model_dump() == api.read(f"/images/{image}")
        assert backup.blobs.get(f"uploads/{image[:2]}/{image}") == picture(210, "blue")

    elsewhere = {
        "PICMESH_LIBRARY": str(tmp_path / "second"),
        "PICMESH_CATALOG_URL": postgres.new_database(),
        "PICMESH_INDEX_URL": f"s3://{remote.bucket.name}/second/index",
        "PICMESH_BLOBS_URL": f"s3://{remote.bucket.name}/second/blobs",
    }
    succeed(cluster, "restore", tmp_path / "backup", **elsewhere)
    everything = json.loads(succeed(cluster, "search", "--limit", "1000", "--json", **elsewhere))
    assert everything["hits"] == api.read("/search", limit=1000)["hits"]
    assert f"second/blobs/uploads/{image[:2]}/{image}" in keys(remote, "second/blobs")

    again = cluster.run("restore", tmp_path / "backup", **elsewhere)
    assert (again.returncode, "not empty" in again.stderr) == (2, True)


def test_a_lock_in_postgresql_has_one_holder_who_learns_when_it_is_lost(postgres, tmp_path):
    settings = Settings(library=tmp_path, catalog_url=postgres.new_database())
    others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"

    def lose_lock():
        with first.lock("indexer") as still_locked:
            with pytest.raises(Held), second.lock("indexer"):
                pass
            with second.catalog.read() as connection:
                connection.exec_driver_sql(f"SELECT pg_terminate_backend(pid, 60000) {others}")
            with second.lock("indexer"):
                still_locked()

    with Library(settings) as first, Library(settings) as second, pytest.raises(Unavailable):
        lose_lock()


@pytest.mark.parametrize("url", ["mysql://u:hunter2@db/x", "postgresql://u:hunter2@db:port/x"])
def test_a_wrong_catalog_url_is_refused_without_its_password(url, tmp_path):
    with pytest.raises(BadInput, match="must look like postgresql://") as caught:
        Library(Settings(library=tmp_path, catalog_url=url))
    assert "hunter2" not in str(caught.value)
