"""Vectors for pictures and queries, from SigLIP 2 on ONNX Runtime."""

import os

# Both libraries read these once, as they are imported, and ONNX Runtime reports at that moment.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
