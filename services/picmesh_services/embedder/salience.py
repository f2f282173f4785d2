"""What token merging goes by: how tokens differ, and how much each one matters."""

from typing import NamedTuple

import numpy as np

from picmesh_services.embedder.graph import Graph, ints
from picmesh_services.embedder.model import NORM_EPSILON, WIDTH
from picmesh_services.embedder.transformer import Attended
from picmesh_services.embedder.weights import Floats

# Attention and the fitted gradient tell much the same story, so they do not both count in full.
_ATTENTION_POWER = np.array(0.7, np.float32)


class Salience(NamedTuple):
    """How the picture's vector depends on one layer's tokens, by their gradients on samples."""

    channels: Floats
    """The typical gradient in each channel, shape (WIDTH,)."""
    slope: Floats
    """Shape (WIDTH,): from a normalised token to the logarithm of its gradient's length."""
    power: Floats
    """Shape (1,): that length also grows as this power of the token's standard deviation."""


def features(graph: Graph, layer: Attended, salience: Salience) -> str:
    """A point for each token, shape (count, WIDTH), such that near ones merge with little harm.

    Keys say how a token is attended to, and its weighted channels what it holds. The two are all
    but orthogonal, so adding them gives the distances of joining them, at half the cost.
    """
    held = graph.op("Mul", layer.tokens, salience.channels)
    return graph.op("Add", _standardize(graph, layer.keys), _standardize(graph, held))


def mass(graph: Graph, layer: Attended, sizes: str, salience: Salience) -> str:
    """How much each token matters, shape (count, 1) like `sizes`."""
    received = graph.op("MatMul", graph.op("Reshape", sizes, ints(1, -1)), layer.attention)
    received = graph.op("Reshape", graph.op("ReduceSum", received, ints(0)), ints(-1, 1))
    heed = graph.op("Pow", graph.op("Div", received, sizes), _ATTENTION_POWER)
    normal, _, inverse_deviation = graph.ops(
        "LayerNormalization", 3, layer.tokens, np.ones(WIDTH, np.float32), epsilon=NORM_EPSILON
    )
    gradient = graph.op(
        "Mul",
        graph.op("Exp", graph.op("MatMul", normal, salience.slope[:, None])),
        graph.op("Pow", inverse_deviation, -salience.power),
    )
    return graph.op("Mul", sizes, graph.op("Mul", heed, gradient))


def _standardize(graph: Graph, points: str) -> str:
    centred = graph.op("Sub", points, graph.op("ReduceMean", points, ints(0)))
    total = graph.op("ReduceSum", graph.op("ReduceSum", graph.op("Abs", centred), ints(0)))
    return graph.op("Mul", centred, graph.op("Reciprocal", total))
