"""Runs a tower's graph on ONNX Runtime."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

log = logging.getLogger(__name__)

CPU = "CPUExecutionProvider"
_GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")
_ERRORS_ONLY = 3


def open_session(model: Path | bytes, threads: int, provider: str = CPU) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = _ERRORS_ONLY
    # Idle threads would otherwise spin on the cores that other workers need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, [provider], enable_fallback=False)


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
        vector: NDArray[np.float32] = self._session.run(["vector"], {"input": values})[0][0]
        return vector / np.linalg.norm(vector)
