"""Checking a service's output before it is stored. A plug-in's mistake must not reach the index."""

import hashlib
import math

import numpy as np

from picmesh.v1.service_pb2 import Description, Output
from picmesh.vectors import unpack
from picmesh_gateway.catalog.records import Stored

MAX_PARTS = 10_000


def fault_in(output: Output, description: Description) -> str | None:
    if description.gives_preview != bool(output.picture.preview):
        return "a preview must come from the service that declares it, and only from that one"
    if output.picture.parts > MAX_PARTS:
        return f"the file holds more than the limit of {MAX_PARTS:,} pictures"
    if not all(map(math.isfinite, output.numbers.values())):
        return "it gave a number that is not finite"
    if description.HasField("space"):
        space, vector = description.space, output.vector
        fits = vector.space == space.name and len(vector.values) == 2 * space.dimensions
        if not (fits and np.isfinite(unpack(vector)).all()):
            return f"its vector does not belong to the space {space.name}"
    return None


def to_store(key: str, description: Description, output: Output) -> Stored:
    """`output` as the catalog keeps it: the preview goes to the blob store instead."""
    kept = Output()
    kept.CopyFrom(output)
    if kept.HasField("picture"):
        kept.picture.ClearField("preview")
    digest = hashlib.sha256(kept.SerializeToString(deterministic=True)).hexdigest()[:32]
    return Stored(key, description.version, digest, kept)
