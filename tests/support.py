"""Running picmesh in tests: as the real command, as a server, or inside the test's own process."""

import io
import json
import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import numpy as np
import skimage
from PIL import Image

from benchmarks.rig import processes
from picmesh.locations import locate
from picmesh.settings import Settings
from picmesh_gateway.cli.waiting import finish_backlog
from picmesh_gateway.http.discovery import running_server
from picmesh_gateway.ingest.captions import import_table
from picmesh_gateway.ingest.scanning import Scan, register
from picmesh_gateway.library import Library
from picmesh_gateway.search.searcher import Searcher
from picmesh_gateway.status import library_status
from picmesh_gateway.tables.reading import read_table
from picmesh_gateway.transport.choice import open_caller
from picmesh_gateway.views import SearchRequest

SAMPLES = Path(skimage.__file__).parent / "data"
PATIENCE = 240  # seconds; only a failing test waits this long


def wait_for(condition, what="the condition", seconds=PATIENCE):
    return processes.wait_for(condition, what, seconds)


def picture(seed, size=(64, 48), kind="JPEG"):
    """The bytes of a small picture that is like no other seed's."""
    blocks = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    Image.fromarray(blocks).resize(size, Image.Resampling.BICUBIC).save(out := io.BytesIO(), kind)
    return out.getvalue()


def put(path, content):
    """Write a file, and the folders above it. An int stands for `picture(int)`."""
    content = picture(content) if isinstance(content, int) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def names(answer):
    """The file name of each hit of a search's JSON answer."""
    return [hit["locations"][0].rpartition("/")[2] for hit in answer["hits"]]


class Command:
    """The `picmesh` command on one library. `services=""` switches all of them on."""

    def __init__(self, library, services="decoder", **variables):
        self.library = library
        own = {"PICMESH_LIBRARY": str(library), "PICMESH_SERVICES": services}
        self.environment = {**os.environ, **own, **variables}

    def start(self, *arguments, **options):
        command = [sys.executable, "-m", "picmesh_gateway", *map(os.fspath, arguments)]
        return subprocess.Popen(command, env=self.environment, text=True, **options)

    def run(self, *arguments, expect=0):
        process = self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        try:
            out, err = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
        assert process.returncode == expect, err
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    @contextmanager
    def serving(self, *arguments, command="serve"):
        with self.start(command, "--port", "0", *arguments) as process:
            try:
                url = wait_for(lambda: process.poll() is not None or running_server(self.library))
                assert process.poll() is None, "the server ended"
                with Server(base_url=url, timeout=PATIENCE, trust_env=False) as server:
                    server.process, server.command = process, self
                    yield server
            finally:
                process.terminate()


class Server(httpx.Client):
    """A client of a running server."""

    process: subprocess.Popen
    command: Command

    def read(self, path, **params):
        response = self.get(f"/api/v1{path}", params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def search(self, q="", **params):
        return self.read("/search", q=q, **params)

    def settle(self, images):
        """Wait until that many pictures are searchable and nothing is pending."""

        def settled():
            status = self.read("/status")
            return (status["images"], status["pending"]) == (images, 0) and status

        return wait_for(settled, f"{images} pictures")


class InProcess:
    """A library in this process, which spares each step the seconds a command takes to start."""

    def __init__(self, folder, services=("decoder",), **settings):
        self.library = Library(Settings(library=folder, services=frozenset(services), **settings))
        self.caller = open_caller(self.library.settings, report=print)
        self.searcher = Searcher(self.library, self.caller)

    def scan(self, *paths):
        for path in paths:
            register(self.library, locate(path))
            Scan(self.library).run(locate(path))

    def index(self, *paths, table=None):
        self.scan(*paths)
        if table:
            import_table(self.library, table, read_table(table), list(map(locate, paths)))
        finish_backlog(self.library)
        return self.status()

    def status(self):
        return library_status(self.library)

    def search(self, q="", example=None, **options):
        request = SearchRequest(q=q, **{"limit": 100} | options)
        return self.searcher.search(request, example).model_dump()

    def found(self, q=""):
        """The file names of the good matches."""
        answer = self.search(q)
        return names({"hits": [hit for hit in answer["hits"] if not hit["weak"]]})

    def close(self):
        with closing(self.library):
            self.caller.close()
