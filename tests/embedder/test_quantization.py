import numpy as np
import pytest

from picmesh_services.embedder.quantization import Spread, quantize, rebalance
from picmesh_services.embedder.weights import Affine

pytestmark = pytest.mark.parametrize("seed", range(20))


def uneven(random, *shape):
    return (random.normal(size=shape) * random.lognormal(0, 1.5, shape[-1])).astype(np.float32)


def apply(layer, values):
    return values @ layer.weight + layer.bias


def test_rebalancing_keeps_the_function(seed):
    random = np.random.default_rng(seed)
    first = Affine(uneven(random, 8, 16), uneven(random, 16))
    second = Affine(uneven(random, 16, 4), uneven(random, 4))
    spread = Spread(uneven(random, 16), np.maximum(uneven(random, 16), 0) + 1e-3)
    values = uneven(random, 5, 8)
    expected = apply(second, apply(first, values))
    first, second = rebalance(first, second, spread)
    found = apply(second, apply(first, values))
    np.testing.assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def test_rounding_is_close_and_cannot_saturate(seed):
    random = np.random.default_rng(seed)
    layer = Affine(uneven(random, 32, 8), uneven(random, 8))
    layer.weight[:, 0] = 0
    steps, scale, _ = quantize(layer)
    assert np.all(np.abs(steps * scale - layer.weight) <= 0.5001 * scale)
    assert 2 * 255 * int(np.abs(steps).max()) <= np.iinfo(np.int16).max


def test_rounding_costs_nothing_at_the_mean(seed):
    random = np.random.default_rng(seed)
    layer, mean = Affine(uneven(random, 32, 8), uneven(random, 8)), uneven(random, 32)
    steps, scale, bias = quantize(layer, mean)
    np.testing.assert_allclose(mean @ (steps * scale) + bias, apply(layer, mean), 1e-3, 1e-3)
