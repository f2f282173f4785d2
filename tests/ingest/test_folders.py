"""Folders as people have them."""

import os
import shutil
import subprocess
from contextlib import closing

import pytest
from PIL import Image

from picmesh.locations import locate
from picmesh_gateway import curation
from picmesh_gateway.ingest.scanning import Scan
from picmesh_gateway.ingest.watching import Watcher
from tests.support import InProcess, picture, put, wait_for


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "Pictures"


def decoded(local):
    return local.status().services["decoder"].results


def test_awkward_names_work_everywhere(local, folder):
    latin1 = os.fsdecode(b"caf\xe9")
    files = {
        "O'Brien [1]/it's 100%.jpg": 'in:"O\'Brien [1]"',
        "🐈 cat.jpg": "🐈",
        "Mu\u0308nchen/a.jpg": "in:München",
        "two\nlines.jpg": "lines",
        f"{latin1}/{latin1} table.jpg": "table",
        "GoldenGate.JPG": '"golden gate"',
        "no extension": "extension",
    }
    for seed, name in enumerate(files):
        put(folder / name, seed)
    put(folder / "notes.pdf", "%PDF-1.4")

    status = local.index(folder)

    assert (status.images, status.failed) == (len(files), 0)
    for name, query in files.items():
        with local.library.catalog.read() as connection:
            record = curation.identify(connection, str(folder / name))
        assert [hit["id"] for hit in local.search(query)["hits"]] == [record.id], name
    assert local.found("table") == ["caf\\xe9 table.jpg"]


def test_clutter_links_and_the_library_itself_are_passed_over(folder, tmp_path):
    put(folder / "real" / "a.jpg", 1)
    put(tmp_path / "elsewhere" / "b.jpg", 2)
    for seed, clutter in enumerate(
        ["._a.jpg", "@eaDir/a.jpg/THUMB.jpg", ".thumbnails/a.jpg", "#recycle/a.jpg"], 3
    ):
        put(folder / clutter, seed)
    links = {
        "dangling": "nowhere",
        "loop": "loop",
        "real/up": "..",
        "again": "real",
        "out": "../elsewhere",
        "root": "/",
    }
    for link, target in links.items():
        (folder / link).symlink_to(target)
    (tmp_path / "elsewhere" / "back").symlink_to(folder)
    os.mkfifo(folder / "pipe.jpg")

    with closing(InProcess(folder / "library", workers=1)) as local:
        local.index(folder)
        status = local.index(folder)  # the previews exist by now
        locations = [hit["locations"] for hit in local.search()["hits"]]

    assert status.failed == 0
    assert locations == [[str(folder / "out" / "b.jpg")], [str(folder / "real" / "a.jpg")]]


def test_a_folder_that_cannot_be_read_is_named_and_keeps_its_pictures(local, folder, monkeypatch):
    put(folder / "locked" / "deep" / "a.jpg", 1)
    put(folder / "b.jpg", 2)
    local.index(folder)
    scandir = os.scandir

    def refusing(path):  # permissions would not stop root, as which CI runs
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        status = local.index(folder)
    assert status.images == 2
    assert [(p.location, p.cause) for p in status.failures] == [
        (str(folder / "locked"), "cannot read the folder: Permission denied")
    ]
    assert local.index(folder).failures == []


def test_moves_and_copies_keep_the_record_and_cost_no_analysis(local, folder, tmp_path):
    put(folder / "old" / "a.jpg", 1)
    put(folder / "stays.jpg", 2)
    local.index(folder, table=put(tmp_path / "t.csv", "file,caption\nold/a.jpg,Harbour\n"))
    (hit,) = local.search("harbour")["hits"]
    curation.edit(local.library, hit["id"], {"title": ["Mine"]})

    (folder / "old").rename(tmp_path / "in transit")
    assert local.index(folder).images == 1
    assert local.found("harbour") == []
    (tmp_path / "in transit").rename(folder / "new")
    shutil.copy(folder / "new" / "a.jpg", folder / "twin.jpg")
    local.index(folder)

    (moved,) = local.search("harbour title:mine in:new")["hits"]
    assert moved["id"] == hit["id"]
    assert moved["locations"] == [str(folder / "new" / "a.jpg"), str(folder / "twin.jpg")]
    assert local.found("in:old") == []
    assert decoded(local) == 2


@pytest.mark.parametrize("leaves_mount_point", [True, False])
def test_an_unplugged_drive_is_offline_and_returns_intact(
    local, folder, tmp_path, leaves_mount_point
):
    put(folder / "deep" / "a.jpg", 1)
    local.index(folder)
    folder.rename(tmp_path / "unplugged")
    if leaves_mount_point:
        folder.mkdir()

    status = local.index(folder)
    assert status.sources == {
        str(folder): "it is empty" if leaves_mount_point else "it is not there"
    }
    assert local.found() == ["a.jpg"]

    (tmp_path / "unplugged").rename(folder)
    assert local.index(folder).sources == {str(folder): None}
    assert (local.found(), decoded(local)) == (["a.jpg"], 1)


def test_a_drive_mounted_inside_a_source_is_offline_when_it_goes(local, folder):
    put(folder / "here.jpg", 1)
    (drive := folder / "drive").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "none", drive], capture_output=True).returncode:
        pytest.skip("mounting needs root")
    try:
        put(drive / "there.jpg", 2)
        local.index(folder)
    finally:
        subprocess.run(["umount", drive], check=True)
    assert local.index(folder).sources[str(drive)] == "it is empty"
    assert sorted(local.found()) == ["here.jpg", "there.jpg"]


def test_a_changed_file_is_noticed_even_if_its_size_and_time_are_put_back(local, folder):
    file = put(folder / "a.bmp", picture(1, kind="BMP"))
    local.index(folder)
    (before,), times = local.search()["hits"], file.stat()
    put(file, picture(2, kind="BMP"))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    local.index(folder)
    (after,) = local.search()["hits"]
    assert after["id"] != before["id"]


def test_a_file_overwritten_after_the_scan_is_not_filed_under_the_old_hash(
    local, folder, monkeypatch
):
    monkeypatch.setattr("picmesh_gateway.catalog.work.RETRY_DELAYS", (0,))
    file = put(folder / "a.jpg", 1)
    local.scan(folder)
    put(file, 2)
    status = local.index()
    assert status.images == 0
    assert "has changed since it was scanned" in status.failures[0].cause
    status = local.index(folder)
    assert (status.images, status.failed) == (1, 0)


def test_editing_only_a_sidecar_is_noticed_and_a_bad_one_spoils_nothing(local, folder):
    put(folder / "a.jpg", 1)
    put(folder / "a.txt", "harbour")
    local.index(folder)
    put(folder / "a.txt", "lighthouse")
    put(folder / "a.xmp", "<x:xmpmeta")
    status = local.index(folder)
    assert (local.found("harbour"), local.found("lighthouse")) == ([], ["a.jpg"])
    assert "a.xmp" in status.failures[0].cause
    assert decoded(local) == 1


def test_a_raw_beside_its_jpeg_is_one_hit(local, folder):
    put(folder / "DSC1.NEF", picture(1, kind="TIFF"))
    put(folder / "DSC1.JPG", 2)
    local.index(folder)
    (hit,) = local.search()["hits"]
    assert hit["locations"] == [str(folder / "DSC1.JPG"), str(folder / "DSC1.NEF")]
    assert (decoded(local), hit["copies"]) == (1, 0)


def test_every_page_of_a_tiff_is_found_with_the_files_words(local, folder):
    first, *others = (Image.new("RGB", (100 + page, 80), (90 * page, 0, 0)) for page in range(3))
    put(folder / "letter.txt", "Correspondence")
    first.save(folder / "letter.tif", save_all=True, append_images=others)
    local.index(folder)
    hits = local.search("correspondence sort:name")["hits"]
    assert [(hit["part"], hit["width"]) for hit in hits] == [(0, 100), (1, 101), (2, 102)]


def test_a_removed_picture_stays_out_until_it_is_named_again(local, folder):
    unwanted = put(folder / "a.jpg", 1)
    put(folder / "b.jpg", 2)
    local.index(folder)
    curation.remove(local.library, str(unwanted))
    unwanted.touch()
    local.index(folder)
    assert local.found() == ["b.jpg"]
    assert unwanted.read_bytes() == picture(1)
    local.index(unwanted)
    assert local.found() == ["a.jpg", "b.jpg"]

    curation.remove(local.library, str(folder))
    assert (local.index().images, local.status().sources) == (0, {})
    assert local.index(folder).images == 2


def test_a_corrected_table_replaces_its_values_and_keeps_edits(local, folder, tmp_path):
    for seed, name in enumerate(["a.jpg", "b.jpg", "c.jpg"]):
        put(folder / name, seed)
    table = put(tmp_path / "t.csv", "file,caption\na.jpg,typo\nb.jpg,typo\nc.jpg,typo\n")
    local.index(folder, table=table)
    curation.edit(local.library, local.search("b.jpg")["hits"][0]["id"], {"caption": ["mine"]})

    local.index(folder, table=put(table, "file,caption\na.jpg,mended\na.jpg,twice\nb.jpg,mended\n"))
    assert [local.found(q) for q in ("typo", "mended twice", "mine")] == [[], ["a.jpg"], ["b.jpg"]]

    local.index(folder, table=put(table, "file,caption\nwrong folder/z.jpg,x\n"))
    put(folder / "a.jpg", picture(0, (128, 96)))  # saved again by an editor
    local.index(folder)
    assert local.found("mended") == ["a.jpg"]


def test_a_file_that_is_still_being_copied_is_left_for_later(local, folder):
    put(folder / "a.jpg", 1)
    scan = Scan(local.library, settle_seconds=3600)
    scan.run(locate(folder))
    assert (scan.unsettled, local.status().pending) == ({locate(folder / "a.jpg")}, 0)


def test_the_watcher_follows_an_empty_folder_odd_names_and_a_drive(local, folder, tmp_path):
    def watch_until(condition):
        wait_for(lambda: watcher.step() or condition(local.status()), seconds=60)

    folder.mkdir()
    local.scan(folder)
    with closing(Watcher(local.library)) as watcher:
        watcher.step()
        put(folder / "a.jpg", 1)
        watch_until(lambda status: status.pending == 1)
        put(folder / os.fsdecode(b"\xff.jpg"), 2)
        watch_until(lambda status: status.pending == 2)
        folder.rename(tmp_path / "away")
        watch_until(lambda status: status.sources[str(folder)])
        put(tmp_path / "away" / "deep" / "c.jpg", 3)
        (tmp_path / "away").rename(folder)
        watch_until(lambda status: status.pending == 3)
        put(folder / "deep" / "d.jpg", 4)
        watch_until(lambda status: status.pending == 4)
