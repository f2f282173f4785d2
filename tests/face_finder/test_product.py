import socket
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from picmesh.errors import Unavailable
from picmesh_services.face_finder.network import FILE
from picmesh_services.face_finder.plugin import FaceFinderPlugin
from tests.face_finder.pictures import ASTRONAUT, FACE, HEAD, group, jpeg
from tests.support import Command, InProcess, names, put

SERVICES = "decoder,face-finder"


def test_filters_sorting_and_the_boost_for_a_couple(tmp_path):
    pictures = {
        "a-half.jpg": ASTRONAUT,
        "b-head.jpg": HEAD,
        "c-face.jpg": FACE,
        "d-two.jpg": group(2, 80),
        "e-nobody.jpg": group(0, 80),
    }
    for name, picture in pictures.items():
        put(tmp_path / "pictures" / name, jpeg(picture))
    rows = "".join(f"{name},Ann and Bob Smith\n" for name in pictures)
    table = put(tmp_path / "pictures" / "captions.csv", f"file,caption\n{rows}")
    settings = {"workers": 1, "cache": tmp_path / "cache"}
    with closing(InProcess(tmp_path / "library", SERVICES.split(","), **settings)) as local:
        local.index(tmp_path / "pictures", table=table)
        assert local.found("faces:1 face:>=0.5 sort:face") == ["c-face.jpg", "b-head.jpg"]
        assert local.found("portrait:half-body") == ["a-half.jpg"]
        assert local.found("faces:0") == ["e-nobody.jpg"]
        first, *others = local.search("Ann and Bob Smith")["hits"]
        assert names({"hits": [first]}) == ["d-two.jpg"]
        assert len(others) == 4
        assert all(first["score"] > other["score"] for other in others)


def test_without_yunet_indexing_ends_and_faces_come_later(tmp_path):
    put(tmp_path / "pictures" / "head.jpg", jpeg(HEAD))
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))  # it never listens, so it refuses every connection
        offline = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "PICMESH_CACHE": str(tmp_path / "cache"),
        }
        command = Command(tmp_path / "library", SERVICES, PICMESH_MODELS="", **offline)
        said = command.run("index", tmp_path / "pictures").stderr
        assert "Retrying" not in said
        status = command.run("status").stdout
        assert "unavailable" in status
        assert "PICMESH_MODELS" in status
        assert command.json("search", "head")["missing"] == {}
        assert "head.jpg" in command.run("export", "head").stdout

        command = Command(tmp_path / "library", SERVICES, **offline)
        command.run("index", tmp_path / "pictures")
        shown = command.json("show", tmp_path / "pictures" / "head.jpg")
        assert shown["analysis"]["face-finder"]["count"] == 1


def test_another_file_is_not_taken_for_yunet(context, tmp_path):
    put(tmp_path / FILE, b"something else")
    with pytest.raises(Unavailable, match="SHA-256"):
        FaceFinderPlugin().load(replace(context, cache=tmp_path / "cache", models=tmp_path))


def test_a_query_loads_no_model_and_no_pixel_library():
    code = (
        "import sys; from picmesh.plugin import *\n"
        "from picmesh_services.face_finder.plugin import *\n"
        "service = FaceFinderPlugin().load(Context(None, None, 1, {'interpret'}, print))\n"
        "assert service.interpret(Clause(text='Ann and Bob')).boosts; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "cv2", "onnxruntime", "huggingface_hub"} & set(modules)
