"""The short cuts of the `fast` precision, and the fitted numbers that they rest on."""

from pathlib import Path
from typing import Literal

import numpy as np

from picmesh_services.embedder.quantization import Spread
from picmesh_services.embedder.towers import Recipe

Tower = Literal["image", "text"]

DATA = Path(__file__).with_name("data")
MERGES = {3: 16, 4: 16, 5: 16, 6: 16, 7: 16, 8: 16, 9: 8}


def spreads(tower: Tower) -> dict[str, Spread]:
    """Written by scripts/calibrate_encoder.py."""
    with np.load(DATA / f"{tower}_spreads.npz") as stored:
        return {name: Spread(*stored[name].astype(np.float32)) for name in stored}


def fast(tower: Tower) -> Recipe:
    if tower == "text":
        return Recipe(spreads(tower))
    return Recipe(spreads(tower), MERGES)
