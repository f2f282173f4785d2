"""The publisher's weights, read a layer at a time."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Floats = NDArray[np.float32]


class Affine(NamedTuple):
    """`x @ weight + bias`, with weight (inputs, outputs). In a norm, `x * weight + bias`."""

    weight: Floats
    bias: Floats


@dataclass(frozen=True)
class Weights:
    """The tensors of a safetensors file whose names start with `prefix`."""

    path: Path
    prefix: str = ""

    def under(self, name: str) -> "Weights":
        return Weights(self.path, f"{self.prefix}{name}.")

    def tensor(self, name: str, rows: slice = slice(None)) -> Floats:
        # Opened for each read: the pages of a file that stays mapped would count as our memory.
        with safe_open(self.path, "numpy") as file:
            return np.asarray(file.get_slice(self.prefix + name)[rows], np.float32)

    def layer(self, name: str) -> Affine:
        return Affine(self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias"))
