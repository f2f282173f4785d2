"""The real command, without a server."""

import json
import signal
import subprocess
import sys

import psutil

from benchmarks.rig.probes import install_plugins
from picmesh_gateway.tables.reading import read_table
from tests import plugins
from tests.support import SAMPLES, Command, names, picture, put, wait_for


def test_index_search_show_export_and_back_up(tmp_path):
    command = Command(tmp_path / "library", services="decoder,embedder")
    folder = tmp_path / "Pictures"
    cat = put(folder / "1987_12_4_recto.png", (SAMPLES / "chelsea.png").read_bytes())
    put(folder / "b.png", (SAMPLES / "coffee.png").read_bytes())
    put(folder / "empty.jpg", "")
    table = put(
        tmp_path / "t.csv", 'Acc;Text;Box\n1987.12.4;"=cmd \x1b[2J Dänemark";7\n1999.1;lost;8\n'
    )
    with_table = (folder, "--captions", table, "--column", "file=Acc", "--column", "caption=Text")

    rehearsal = command.run("index", *with_table, "--dry-run").stdout
    assert "line 3: 1999.1" in rehearsal
    assert f"no row: {folder / 'b.png'}" in rehearsal
    assert not command.library.exists()

    summary = command.run("index", *with_table).stdout
    assert "2 are searchable" in summary
    assert f"{folder / 'empty.jpg'}: " in summary

    printed = command.run("search", "danemark", "-espresso").stdout
    assert str(cat) in printed.splitlines()[0]
    assert "\x1b" not in printed
    assert names(command.json("search", "--like", SAMPLES / "coffee.png"))[0] == "b.png"
    assert "Did you mean width?" in command.run("search", "widht:>5", expect=2).stderr

    command.run("edit", cat, "--keywords", "tabby; pet")
    record = command.json("show", cat)
    assert (record["width"], record["keywords"]) == (451, ["tabby", "pet"])
    assert command.json("show", record["id"][:8]) == record

    command.run("export", "box:7", "--output", tmp_path / "out.csv")
    (row,) = read_table(tmp_path / "out.csv")
    assert (row.file, dict(row.texts)["box"]) == (str(cat), "7")
    assert ",=cmd" not in (tmp_path / "out.csv").read_text()
    assert "exists" in command.run("export", "--output", table, expect=1).stderr

    command.run("backup", tmp_path / "backup")
    restored = Command(tmp_path / "restored", services="decoder,embedder")
    restored.run("restore", tmp_path / "backup")
    assert json.loads(restored.run("export", "tag:tabby").stdout) == record


def test_a_crash_a_hang_or_a_bad_output_costs_only_its_file(tmp_path):
    path = install_plugins(tmp_path / "site", troublemaker="tests.plugins:Troublemaker")
    command = Command(
        tmp_path / "library", "decoder,troublemaker", PYTHONPATH=path, PICMESH_TASK_TIMEOUT="8"
    )
    widths = [plugins.CRASHES, plugins.HANGS, plugins.REFUSED, plugins.NOT_A_NUMBER, *range(60, 70)]
    for width in widths:
        put(tmp_path / "in" / f"{width}.jpg", picture(width, (width, 50)))

    status = command.json("index", tmp_path / "in")

    causes = {int(f["location"][-7:-4]): f["cause"] for f in status["failures"]}
    assert (status["images"], status["pending"], status["failed"]) == (14, 0, 4)
    assert "SIGSEGV" in causes[plugins.CRASHES]
    assert "did not finish within 8 s" in causes[plugins.HANGS]
    assert causes[plugins.REFUSED] == "not for me"
    assert "not finite" in causes[plugins.NOT_A_NUMBER]
    assert command.json("search", "luck:*")["total"] == 10
    assert "SIGSEGV" in command.run("status").stdout


def test_killed_indexing_resumes_and_two_commands_share_the_work(tmp_path, local):
    count = 600
    for seed in range(count):
        put(tmp_path / "in" / str(seed % 2) / f"{seed}.jpg", seed)
    command = Command(local.library.settings.library)

    for reached in (1, 200):
        with command.start("index", tmp_path / "in") as process:
            wait_for(lambda reached=reached: local.status().images >= reached)
            workers = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGKILL)
        wait_for(lambda workers=workers: not any(map(_is_alive, workers)), "the workers to end")
    assert local.status().pending

    together = [command.start("index", tmp_path / "in" / half) for half in "01"]
    assert [process.wait() for process in together] == [0, 0]
    status = local.status()
    assert (status.images, status.pending, status.services["decoder"].results) == (count, 0, count)
    assert len({hit["id"] for hit in local.search("copies:all", limit=1000)["hits"]}) == count


def _is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_mistakes_get_a_message_and_leave_nothing_behind(command, tmp_path):
    assert "There is no library" in command.run("status", expect=1).stderr
    assert "Cannot read" in command.run("index", tmp_path / "typo", expect=1).stderr
    assert "PICMESH_WRITE_TOKEN" in command.run("serve", "--host", "0.0.0.0", expect=2).stderr
    assert not command.library.exists()
    short = Command(command.library, PICMESH_WRITE_TOKEN="hunter2").run("status", expect=2).stderr
    assert "PICMESH_WRITE_TOKEN" in short
    assert "hunter2" not in short


def test_help_imports_nothing_heavy():
    code = "import sys, picmesh_gateway.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in loaded
    assert not {"numpy", "pydantic", "sqlalchemy", "pyarrow", "rich", "grpc"}.intersection(loaded)
