"""Fitted models as bytes: named arrays and a little JSON, in the safetensors format."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors import numpy as safetensors

from picmesh.errors import BadInput

_ABOUT = "about"


def dump(arrays: Mapping[str, NDArray[Any]], **about: Any) -> bytes:
    """`about` holds what is not numbers: names of classes, the method, the vectors' space."""
    text = np.frombuffer(json.dumps(about, sort_keys=True).encode(), np.uint8)
    contiguous = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    return safetensors.save(contiguous | {_ABOUT: text})


def load(model: bytes, **expected: Any) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    """The arrays and `about`. Raises `BadInput` unless `about` has the `expected` values."""
    try:
        arrays = safetensors.load(model)
        about = json.loads(arrays.pop(_ABOUT).tobytes())
    except (SafetensorError, KeyError, ValueError) as error:
        raise BadInput(f"the model cannot be read: {error}") from error
    for name, value in expected.items():
        if about.get(name) != value:
            raise BadInput(f"the model's {name} is {about.get(name)!r}, not {value!r}")
    return arrays, about
