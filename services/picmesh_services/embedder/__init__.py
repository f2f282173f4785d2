"""Vectors for pictures and queries, from SigLIP 2 on ONNX Runtime."""
