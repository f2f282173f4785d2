"""The short cuts of the `fast` precision, and the fitted numbers that they rest on."""

from pathlib import Path

import numpy as np

from picmesh_services.embedder.model import WIDTH
from picmesh_services.embedder.quantization import Spread
from picmesh_services.embedder.salience import Salience
from picmesh_services.embedder.towers import Recipe

DATA = Path(__file__).with_name("data")
# A few in every layer beats many in some, and the first layer bears none. 52 of 196 tokens remain.
# Multiples of four fill the integer kernels' rows.
MERGES = {1: 16, 2: 16, 3: 16, 4: 16, 5: 16, 6: 16, 7: 12, 8: 12, 9: 12, 10: 8, 11: 4}


def spreads(tower: str) -> dict[str, Spread]:
    """Written by scripts/calibrate_encoder.py."""
    with np.load(DATA / f"{tower}_spreads.npz") as stored:
        return {name: Spread(*stored[name].astype(np.float32)) for name in stored}


def saliences() -> list[Salience]:
    """Written by scripts/fit_salience.py."""
    return [Salience(*np.split(row, [WIDTH, 2 * WIDTH])) for row in np.load(DATA / "salience.npy")]


def fast(tower: str) -> Recipe:
    """The recipe for the tower "image" or "text". Merging would break the text's padding."""
    if tower == "text":
        return Recipe(spreads(tower))
    return Recipe(spreads(tower), MERGES, saliences())
