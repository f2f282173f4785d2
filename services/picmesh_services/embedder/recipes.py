"""The short cuts of the `fast` precision, and the fitted numbers that they rest on."""

from pathlib import Path
from typing import Literal

import numpy as np

from picmesh_services.embedder.quantization import Spread
from picmesh_services.embedder.towers import Recipe

Tower = Literal["image", "text"]

DATA = Path(__file__).with_name("data")
# A few in every layer beats many in some, and the first layer bears none. 52 of 196 tokens remain.
# Multiples of four fill the integer kernels' rows.
MERGES = {1: 16, 2: 16, 3: 16, 4: 16, 5: 16, 6: 16, 7: 12, 8: 12, 9: 12, 10: 8, 11: 4}


def spreads(tower: Tower) -> dict[str, Spread]:
    """Written by scripts/calibrate_encoder.py."""
    with np.load(DATA / f"{tower}_spreads.npz") as stored:
        return {name: Spread(*stored[name].astype(np.float32)) for name in stored}


def fast(tower: Tower) -> Recipe:
    if tower == "text":
        return Recipe(spreads(tower))
    return Recipe(spreads(tower), MERGES)
