"""Where the model comes from, and what happens when it does not."""

import os
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import onnxruntime
import pytest

from picmesh.errors import Unavailable
from picmesh.v1.service_pb2 import Clause
from picmesh_services.embedder import runtime
from picmesh_services.embedder.build import CHECKPOINT
from picmesh_services.embedder.model import COMMIT, REPOSITORY, VOCABULARY, WEIGHTS
from picmesh_services.embedder.plugin import EmbedderPlugin

LOAD = """
import sys
from pathlib import Path
from picmesh.errors import Unavailable
from picmesh.plugin import Context
from picmesh_services.embedder.plugin import EmbedderPlugin
try:
    EmbedderPlugin().load(Context(Path(sys.argv[1]), None, 1, frozenset({"interpret"}), print))
except Unavailable as error:
    print("Unavailable:", error)
"""


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=True
    )


@pytest.fixture(scope="module")
def published():
    return {name: CHECKPOINT.fetch(name, None, lambda line: None) for name in (VOCABULARY, WEIGHTS)}


@pytest.fixture
def hub(tmp_path):
    """A hub that has only the files in its `files`, and the environment that points to it."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            content = server.files.get(self.path.rpartition("/")[2], b"")
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", f'"{len(content)}"')
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.files = [], {}
        server.environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": "0",
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_describing_imports_nothing_heavy():
    code = "from picmesh_services.embedder.plugin import *; EmbedderPlugin().describe()"
    modules = python(f"{code}; import sys; print(*sys.modules)").stdout.split()
    assert not {"numpy", "onnxruntime", "huggingface_hub"} & set(modules)


def test_a_later_start_needs_neither_the_hub_nor_its_files(embedder, context, hub):
    run = python(LOAD, context.cache, **hub.environment)
    assert (run.stdout, run.stderr, hub.requests) == ("", "", [])


def test_no_network_and_no_model(tmp_path, hub):
    said = python(LOAD, tmp_path, **hub.environment | {"HF_HUB_OFFLINE": "1"}).stdout
    assert "Unavailable: Cannot download" in said
    assert "PICMESH_MODELS" in said


def test_a_download_reports_progress_and_is_checked(tmp_path, hub, published):
    hub.files = {VOCABULARY: published[VOCABULARY].read_bytes(), WEIGHTS: b"another model"}
    run = python(LOAD, tmp_path, **hub.environment)
    assert f"Downloading {VOCABULARY}: 4.24MB of 4.24MB" in run.stdout
    assert "belongs to another model" in run.stdout
    assert run.stderr == ""


def test_building_from_a_folder_of_models(tmp_path, context, embedder, published):
    folder = tmp_path / "models" / REPOSITORY
    folder.mkdir(parents=True)
    for name, path in published.items():
        (folder / name).symlink_to(path)
    lines = []
    fresh = replace(context, cache=tmp_path, models=tmp_path / "models", report=lines.append)
    clause = Clause(text="a cat")
    assert EmbedderPlugin().load(fresh).interpret(clause) == embedder.interpret(clause)
    assert f"Checking {folder / WEIGHTS}" in lines


def test_other_weights_are_refused(tmp_path, context, published):
    (tmp_path / VOCABULARY).symlink_to(published[VOCABULARY])
    (tmp_path / WEIGHTS).write_bytes(b"fine-tuned")
    with pytest.raises(Unavailable, match="another model"):
        EmbedderPlugin().load(replace(context, cache=tmp_path, models=tmp_path))


def test_a_mistyped_folder_of_models_is_named(tmp_path, context):
    with pytest.raises(Unavailable, match="modles"):
        EmbedderPlugin().load(replace(context, cache=tmp_path, models=tmp_path / "modles"))


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.skipif(runtime.best_provider() != runtime.CPU, reason="the GPU does start")
def test_a_gpu_that_is_listed_but_cannot_start(monkeypatch, caplog):
    listed = ["CUDAExecutionProvider", runtime.CPU]
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: listed)
    assert runtime.best_provider() == runtime.CPU
    assert "CUDAExecutionProvider cannot start" in caplog.text
