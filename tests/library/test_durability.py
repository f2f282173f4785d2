"""The library outlasts damage, full disks and other releases."""

import shutil
import sqlite3
import subprocess
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from picmesh.errors import BadInput, Unavailable
from picmesh.settings import Settings
from picmesh.v1.ingest_pb2 import Change
from picmesh_gateway import curation
from picmesh_gateway.backup import back_up, restore
from picmesh_gateway.catalog import notes, schema
from picmesh_gateway.cli.waiting import repair_index
from picmesh_gateway.combiner.sweeping import sweep
from picmesh_gateway.describing import find_image
from picmesh_gateway.index import mapped
from picmesh_gateway.index.mapped import IndexUnreadable
from picmesh_gateway.index.reader import IndexReader
from picmesh_gateway.ingest.pushing import apply_change
from picmesh_gateway.library import Library
from tests.support import Command, InProcess, picture, put


@pytest.fixture
def filled(local, tmp_path):
    for seed in range(3):
        put(tmp_path / "in" / f"harbour {seed}.jpg", seed)
    local.index(tmp_path / "in")
    return local


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_migrations_make_the_schema_that_the_code_expects(local):
    with local.library.catalog.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_library_from_a_newer_release_is_refused_untouched(tmp_path):
    settings = Settings(library=tmp_path)
    Library(settings).close()
    with closing(sqlite3.connect(tmp_path / "catalog.sqlite")) as database, database:
        database.execute("UPDATE alembic_version SET version_num = '9999'")
    before = files_of(tmp_path)
    with pytest.raises(BadInput, match="newer picmesh"):
        Library(settings)
    assert files_of(tmp_path) == before


def test_a_damaged_catalog_is_reported_and_not_replaced(tmp_path):
    catalog = put(tmp_path / "catalog.sqlite", "x" * 5000)
    with pytest.raises(Unavailable, match="not a database"):
        Library(Settings(library=tmp_path))
    assert catalog.read_text() == "x" * 5000


@pytest.mark.parametrize("damaged", ["*.arrow", "*.vectors", "everything"])
def test_a_damaged_index_is_rebuilt_from_the_catalog(filled, damaged):
    folder = filled.library.settings.library
    before = filled.search("harbour type:jpeg")
    if damaged == "everything":
        shutil.rmtree(folder / "index")
    for file in folder.glob(f"index/{damaged}"):
        content = bytearray(file.read_bytes())
        content[len(content) // 2] ^= 1
        file.write_bytes(content)

    with closing(InProcess(folder)) as fresh:
        with pytest.raises(IndexUnreadable):
            fresh.search("harbour type:jpeg")
        repair_index(fresh.library)
        assert fresh.search("harbour type:jpeg") == before
        assert fresh.status().services["decoder"].results == 3


def test_a_search_follows_an_index_that_is_replaced_as_it_opens(filled, tmp_path, monkeypatch):
    opening = IndexReader.open

    def overtaken(reader, edition):
        monkeypatch.undo()
        filled.index(put(tmp_path / "more" / "harbour 3.jpg", 3).parent)
        return opening(reader, edition)

    monkeypatch.setattr(IndexReader, "open", overtaken)
    assert len(filled.found("harbour")) == 4


def test_a_server_finds_damage_in_a_large_file_as_it_starts(filled, monkeypatch):
    monkeypatch.setattr(mapped, "_ALWAYS_VERIFIED", 0)
    damaged = next(filled.library.settings.library.glob("index/*.vectors"))
    damaged.write_bytes(b"\1" * damaged.stat().st_size)
    filled.searcher.warm_up()
    repair_index(filled.library)
    assert not damaged.exists()
    assert len(filled.found("harbour")) == 3


def test_what_a_failed_write_left_behind_is_deleted(filled):
    left = put(filled.library.settings.library / "index" / f"{'0' * 32}-{'0' * 8}.arrow", "half")
    filled.index()
    assert not left.exists()


def test_rebuild_replaces_the_index_s_files_and_no_others(filled):
    folder = filled.library.settings.library / "index"
    old = set(folder.iterdir())
    mine = put(folder / "notes.txt", "mine")
    with filled.library.catalog.write() as connection:
        notes.put(connection, "rebuild", notes.get(connection, "index")["generation"])
    repair_index(filled.library)
    assert old.isdisjoint(folder.iterdir())
    assert mine.exists()
    assert len(filled.found("harbour")) == 3


def test_repeated_edits_leave_the_index_as_large_as_it_was(filled):
    def size():
        return sum(f.stat().st_size for f in (filled.library.settings.library / "index").iterdir())

    image_id, sizes = filled.search()["hits"][0]["id"], set()
    for caption in ("aa", "bb", "cc", "dd"):
        curation.edit(filled.library, image_id, {"caption": [caption]})
        filled.index()
        sizes.add(size())
    assert len(sizes) == 1
    assert [len(filled.found(word)) for word in ("cc", "dd")] == [0, 1]


def test_a_removed_upload_is_deleted_unless_another_key_names_it(local):
    blobs = local.library.settings.library / "blobs"
    for key in "ab":
        image_id = apply_change(local.library, Change(key=key, content=picture(1))).id
    curation.edit(local.library, image_id, {"caption": ["mine"]})
    for key, kept in (("a", 2), ("b", 0)):
        local.index()
        curation.remove(local.library, f"upload:{key}")
        local.index()
        sweep(local.library)
        assert len([path for path in blobs.glob("*/*/*") if path.is_file()]) == kept
    apply_change(local.library, Change(key="c", content=picture(1)))
    assert find_image(local.library, image_id).caption == "mine"


def test_a_backup_holds_uploads_and_edits_and_never_overwrites(filled, tmp_path):
    image_id = apply_change(filled.library, Change(key="k", content=picture(9))).id
    curation.edit(filled.library, image_id, {"caption": ["mine"]})
    back_up(filled.library, tmp_path / "backup", print)  # the upload is still pending
    saved = files_of(tmp_path / "backup")

    with pytest.raises(BadInput, match="in the way"):
        back_up(filled.library, tmp_path / "backup", print)
    with pytest.raises(BadInput, match="not empty"):
        restore(tmp_path / "backup", filled.library, print)
    with closing(InProcess(tmp_path / "restored")) as restored:
        restore(tmp_path / "backup", restored.library, print)
        assert restored.index().images == 4
        assert restored.found("mine") == ["upload:k"]
    assert files_of(tmp_path / "backup") == saved


def test_a_full_disk_stops_indexing_with_a_message_and_loses_nothing(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=1500k", "none", disk], capture_output=True
    ).returncode:
        pytest.skip("mounting needs root")
    try:
        for seed in range(150):
            put(tmp_path / "in" / f"{seed}.jpg", picture(seed, (640, 480)))
        command = Command(disk / "library")
        message = command.run("index", tmp_path / "in", expect=1).stderr
        assert "full" in message or "No space left" in message
        subprocess.run(["mount", "-o", "remount,size=50m", disk], check=True)
        status = command.json("index", tmp_path / "in")
        assert (status["images"], status["failed"]) == (150, 0)
        assert command.json("search", "copies:all")["total"] == 150
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize(
    "stored", sorted((Path(__file__).parent / "stored").glob("*.tar.gz")), ids=lambda p: p.name
)
def test_every_stored_library_opens_whole(stored, tmp_path):
    """Each was made by scripts/store_library.py, and is never changed once it has been released."""
    with tarfile.open(stored) as archive:
        archive.extractall(tmp_path, filter="data")
    with closing(InProcess(tmp_path / "library")) as old:
        old.scan(*old.status().sources)
        assert old.index().images == 3
        (tabled,) = old.search("danemark box:7 date:1911")["hits"]
        (edited,) = old.search("caption:corrected")["hits"]
        (uploaded,) = old.search("creator:caller")["hits"]
        assert len(old.search(f"like:{tabled['id']}")["hits"]) == 3
        assert edited["caption"] == "Corrected in the page"
        assert find_image(old.library, tabled["id"]).offline
        assert (
            old.library.blobs.get(f"uploads/{uploaded['id'][:2]}/{uploaded['id']}")[:2]
            == b"\xff\xd8"
        )
