import os
from dataclasses import replace

import pytest

from picmesh.plugin import Context
from picmesh.v1.service_pb2 import Original, Task
from picmesh_services.decoder.plugin import DecoderPlugin


@pytest.fixture(scope="session")
def decode(tmp_path_factory):
    """Decodes bytes, from a file whose name is of no help."""
    folder = tmp_path_factory.mktemp("decoder")
    context = replace(Context.bare("analyze"), cache=folder)
    decoder = DecoderPlugin().load(context)
    path = folder / os.fsdecode(b"caf\xe9 [page=1].dat")

    def run(content, page=0, side=0, details=False):
        path.write_bytes(content)
        original = Original(path=os.fsencode(path), part=page)
        return decoder.analyze(Task(original=original, preview_side=side, with_details=details))

    return run
