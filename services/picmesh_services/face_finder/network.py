"""YuNet's weights, open on ONNX Runtime."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from picmesh.cache import Report, built_once
from picmesh.errors import Unavailable
from picmesh.inference import open_session
from picmesh.plugin import Context
from picmesh_services.face_finder.yunet import STRIDES, Network

REPOSITORY = "opencv/face_detection_yunet"
FILE = "face_detection_yunet_2023mar.onnx"
SHA256 = "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4"

_OUTPUTS = [f"{kind}_{stride}" for kind in ("cls", "obj", "bbox") for stride in STRIDES]
_PATIENCE = 5  # seconds. Pictures are indexed without faces rather than kept waiting.


def open_network(context: Context) -> Network:
    folder = built_once(
        context.cache / f"yunet-boxes-{SHA256[:12]}", partial(_build, context), context.report
    )
    session = open_session(folder / FILE, context.threads)

    def network(values: NDArray[np.float32]) -> Mapping[str, NDArray[np.float32]]:
        return dict(zip(_OUTPUTS, session.run(_OUTPUTS, {"input": values}), strict=True))

    return network


def _build(context: Context, folder: Path, report: Report) -> None:
    """The published graph is declared for 640 by 640 pixels, but its layers take any size."""
    # Only the first start on a machine needs these.
    import onnx
    from onnx.utils import Extractor

    from picmesh.hub import Published

    published = Published(REPOSITORY, {FILE: SHA256}, patience=_PATIENCE)
    try:
        model = onnx.load(published.fetch(FILE, context.models, report))
    except Unavailable as error:
        raise Unavailable(
            f"Faces are not found until YuNet is here. {error} "
            "(PICMESH_FACE_FINDER_METHOD=classic finds fewer, and needs no model.)"
        ) from error
    _, _, height, width = model.graph.input[0].type.tensor_type.shape.dim
    height.dim_param, width.dim_param = "height", "width"
    for output in model.graph.output:
        output.type.tensor_type.shape.dim[1].dim_param = f"cells_{output.name}"
    model.graph.ClearField("value_info")
    # Without the layers that place eyes, nose and mouth, which nothing here reads.
    onnx.save(Extractor(model).extract_model(["input"], _OUTPUTS), folder / FILE)
