"""Code generated from `protos/picmesh/v1` by `scripts/generate_protos.py`."""
