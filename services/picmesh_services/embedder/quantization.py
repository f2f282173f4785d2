"""Linear layers in 8-bit integers: the arithmetic on weights, before any graph is written."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from picmesh_services.embedder.weights import Affine, Floats

# Without VNNI, x86 adds two byte products in 16 bits and saturates. 2 * 255 * 64 still fits.
WEIGHT_LIMIT = 64


class Spread(NamedTuple):
    """What a layer's input looks like on sample data. Both have shape (inputs,)."""

    mean: Floats
    reach: Floats
    """How far each channel strays from its mean."""


class Quantized(NamedTuple):
    """`x @ (steps * scale) + bias`."""

    steps: NDArray[np.int8]
    """Shape (inputs, outputs), within `WEIGHT_LIMIT` of zero."""
    scale: Floats
    bias: Floats


def smoothing(reach: Floats, weight: Floats) -> Floats:
    """The divisor for each input channel that shares its range evenly with its row of `weight`.

    A few channels are a thousand times the rest, and would leave the rest no bits. This is the
    idea of SmoothQuant (Xiao and others, 2023).
    """
    rows = np.sqrt(np.mean(np.square(weight), axis=1))
    # The floors keep a channel that was silent on the samples from being amplified without bound.
    reach = np.maximum(reach, np.median(reach) / 2)
    rows = np.maximum(rows, np.median(rows) / 8)
    divisor: Floats = np.sqrt(reach / rows)
    return divisor / np.median(divisor)


def rebalance(source: Affine, layer: Affine, spread: Spread) -> tuple[Affine, Affine]:
    """Centre and smooth what `source` hands to `layer`. Together they compute what they did."""
    divisor = smoothing(spread.reach, layer.weight)
    return (
        Affine(source.weight / divisor, (source.bias - spread.mean) / divisor),
        Affine(layer.weight * divisor[:, None], layer.bias + spread.mean @ layer.weight),
    )


def quantize(layer: Affine, mean: Floats | None = None) -> Quantized:
    """Round the weights, with one scale for each output.

    Given the `mean` input, the bias takes up the error that rounding would cause there.
    """
    peak = np.abs(layer.weight).max(axis=0)
    scale = np.where(peak > 0, peak / WEIGHT_LIMIT, 1).astype(np.float32)
    steps = np.rint(layer.weight / scale)
    bias = layer.bias if mean is None else layer.bias + mean @ (layer.weight - steps * scale)
    return Quantized(steps.astype(np.int8), scale, bias)
