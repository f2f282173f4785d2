"""Opens a graph on ONNX Runtime, in a process that shares its cores with others."""

from pathlib import Path
from typing import Any

import onnxruntime

CPU = "CPUExecutionProvider"
_ERRORS_ONLY = 3


def open_session(model: Path | bytes, threads: int, provider: str = CPU) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = _ERRORS_ONLY
    # Idle threads would otherwise spin on the cores that other workers need.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, [provider], enable_fallback=False)
