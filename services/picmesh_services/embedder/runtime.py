"""Runs a tower's graph on ONNX Runtime."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from picmesh.inference import CPU, open_session

log = logging.getLogger(__name__)

_GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")


def best_provider() -> str:
    """A GPU provider that is installed and starts, or else the CPU's."""
    installed = onnxruntime.get_available_providers()
    return next((gpu for gpu in _GPUS if gpu in installed and _starts(gpu)), CPU)


def _starts(provider: str) -> bool:
    """A provider is listed whether or not its device, driver and libraries are there."""
    from onnx.parser import parse_model

    trial = parse_model(
        '<ir_version: 9, opset_import: ["": 20]> trial (float[1] x) => (float[1] y) {y = Neg(x)}'
    )
    try:
        session = open_session(trial.SerializeToString(), 1, provider)
        session.run(None, {"x": np.ones(1, np.float32)})
    except Exception as error:  # noqa: BLE001  # Its errors have no common base.
        log.warning("%s cannot start, so the CPU encodes: %s", provider, error)
        return False
    if provider not in session.get_providers():
        log.warning("%s cannot start, so the CPU encodes", provider)
        return False
    return True


class Tower:
    """One graph, open. It may be called from several threads at once."""

    def __init__(self, path: Path, threads: int, provider: str = CPU) -> None:
        self._session = open_session(path, threads, provider)

    def __call__(self, values: NDArray[Any]) -> NDArray[np.float32]:
        """The vector for one input, shape (WIDTH,), of unit length."""
        return self.run(values, ())[0]

    def run(self, values: NDArray[Any], outputs: Sequence[str]) -> list[NDArray[Any]]:
        """That vector, and then the graph's other `outputs`."""
        (vector,), *others = self._session.run(["vector", *outputs], {"input": values})
        return [vector / np.linalg.norm(vector), *others]
