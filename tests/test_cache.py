import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event

from picmesh.cache import built_once

KILLED = """
import os, pathlib, sys
from picmesh.cache import built_once
built_once(pathlib.Path(sys.argv[1]), lambda to, _: ((to / "half").touch(), os._exit(9)), print)
"""


def test_many_callers_share_one_build(tmp_path):
    builds, start = [], Barrier(8)

    def build(draft, _):
        builds.append(draft)
        (draft / "graph").write_text("whole")

    def load(_):
        start.wait()
        return (built_once(tmp_path / "model", build, print) / "graph").read_text()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(load, range(8))) == {"whole"}
    assert len(builds) == 1


def test_a_killed_build_leaves_nothing_in_the_way(tmp_path):
    folder = tmp_path / "model"
    assert subprocess.run([sys.executable, "-c", KILLED, folder]).returncode == 9
    assert not folder.exists()
    built_once(folder, lambda draft, _: (draft / "graph").touch(), print)
    assert [path.name for path in folder.iterdir()] == ["graph"]


def test_a_caller_that_waits_hears_how_the_build_is_going(tmp_path):
    begun, overheard, lines = Event(), Event(), []

    def build(_, report):
        report("half way")
        begun.set()
        overheard.wait(30)

    with ThreadPoolExecutor() as pool:
        pool.submit(built_once, tmp_path / "model", build, print)
        begun.wait(30)
        built_once(tmp_path / "model", build, lambda line: (lines.append(line), overheard.set()))
    assert lines[0] == "half way"
