"""The catalog holds web sites' logins, so no other user of the machine may read it."""

import stat

from picmesh.settings import Settings
from picmesh_gateway.backup import back_up
from picmesh_gateway.library import Library


def modes(folder):
    return {path.name: stat.S_IMODE(path.stat().st_mode) for path in folder.glob("catalog.*")}


def test_the_catalog_and_its_backup_are_private_even_in_a_shared_folder(tmp_path):
    for name in ("library", "backup"):
        (tmp_path / name).mkdir(mode=0o755)
    with Library(Settings(library=tmp_path / "library")) as library:
        back_up(library, tmp_path / "backup", print)
        files = ("catalog.sqlite", "catalog.sqlite-wal", "catalog.sqlite-shm")
        assert modes(tmp_path / "library") == dict.fromkeys(files, 0o600)
    assert modes(tmp_path / "backup") == {"catalog.sqlite": 0o600}
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o700
