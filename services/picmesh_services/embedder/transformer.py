"""The transformer layers that both towers are made of, in floats or in 8-bit integers.

Tokens have shape (count, WIDTH). There is no batch: one picture already fills the matrix units.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from picmesh_services.embedder.graph import Graph, ints
from picmesh_services.embedder.model import HEAD_WIDTH, HEADS, NORM_EPSILON, WIDTH
from picmesh_services.embedder.quantization import Spread, quantize, rebalance, smoothing
from picmesh_services.embedder.weights import Affine, Weights

# GELU's output is never far below zero, so most of a byte goes to the positive side.
_GELU_ZERO = 40


class Attended(NamedTuple):
    """The tensors that the attention half of a layer leaves."""

    tokens: str
    keys: str
    """Shape (count, WIDTH)."""
    attention: str
    """Shape (HEADS, count, count). Each row sums to 1."""


def norm(graph: Graph, tokens: str, layer: Affine) -> str:
    return graph.op("LayerNormalization", tokens, *layer, epsilon=NORM_EPSILON)


def linear(graph: Graph, tokens: str, layer: Affine) -> str:
    return graph.op("Add", graph.op("MatMul", tokens, layer.weight), layer.bias)


def gelu(graph: Graph, tokens: str) -> str:
    return graph.op("com.microsoft.FastGelu", tokens)


class Transformer:
    """Writes one tower's layers into a graph: in integers if `spreads` is given, else in floats."""

    def __init__(self, graph: Graph, tower: Weights, spreads: Mapping[str, Spread] | None) -> None:
        self._graph = graph
        self._layers = tower.under("encoder.layers")
        self._spreads = spreads
        self.inputs: dict[str, str] = {}
        """The tensor that enters each linear layer, under its key in `spreads`."""

    def attend(
        self, index: int, tokens: str, *, bias: str | None = None, last_only: bool = False
    ) -> Attended:
        """The attention half of a layer.

        `bias`, shape (count,), is added to the scores. With `last_only`, only the last token comes
        out.
        """
        graph, weights = self._graph, self._layers.under(str(index))
        before = weights.layer("layer_norm1")
        query, key, value, out = (
            weights.layer(f"self_attn.{name}_proj") for name in ("q", "k", "v", "out")
        )
        query = Affine(query.weight / HEAD_WIDTH**0.5, query.bias / HEAD_WIDTH**0.5)
        if self._spreads:
            # Attention averages the values, so a shift and a scale pass through it unchanged.
            value, out = rebalance(value, out, self._spreads[f"{index}.out"])
        joint = Affine(*(np.hstack(parts) for parts in zip(query, key, value, strict=True)))
        projected = self._norm_linear(f"{index}.qkv", tokens, before, joint)

        queries, keys, values = graph.ops("Split", 3, projected, axis=1, num_outputs=3)
        if last_only:
            tokens, queries = (graph.op("Gather", each, ints(-1)) for each in (tokens, queries))
        scores = graph.op(
            "com.microsoft.FusedMatMul", self._by_head(queries), self._by_head(keys), transB=1
        )
        attention = graph.op("Softmax", graph.op("Add", scores, bias) if bias else scores)
        mixed = graph.op("MatMul", attention, self._by_head(values))
        mixed = graph.op("Reshape", graph.op("Transpose", mixed, perm=[1, 0, 2]), ints(-1, WIDTH))
        tokens = graph.op("Add", tokens, self._linear(f"{index}.out", mixed, out))
        return Attended(tokens, keys, attention)

    def feed_forward(self, index: int, tokens: str) -> str:
        """The MLP half of a layer."""
        weights = self._layers.under(str(index))
        before, up = weights.layer("layer_norm2"), weights.layer("mlp.fc1")
        hidden = gelu(self._graph, self._norm_linear(f"{index}.up", tokens, before, up))
        change = self._linear_by_token(f"{index}.down", hidden, weights.layer("mlp.fc2"))
        return self._graph.op("Add", tokens, change)

    def _by_head(self, tokens: str) -> str:
        split = self._graph.op("Reshape", tokens, ints(-1, HEADS, HEAD_WIDTH))
        return self._graph.op("Transpose", split, perm=[1, 0, 2])

    def _norm_linear(self, name: str, tokens: str, before: Affine, layer: Affine) -> str:
        if self._spreads:
            before, layer = rebalance(before, layer, self._spreads[name])
        return self._linear(name, norm(self._graph, tokens, before), layer)

    def _linear(self, name: str, tokens: str, layer: Affine) -> str:
        self.inputs[name] = tokens
        if not self._spreads:
            return linear(self._graph, tokens, layer)
        steps, scale, bias = quantize(layer)
        return self._graph.op("com.microsoft.DynamicQuantizeMatMul", tokens, steps, scale, "", bias)

    def _linear_by_token(self, name: str, hidden: str, layer: Affine) -> str:
        """A layer after GELU, where a few tokens dwarf the rest: each gets a scale of its own."""
        if not self._spreads:
            return self._linear(name, hidden, layer)
        graph, spread = self._graph, self._spreads[name]
        divisor = smoothing(spread.reach, layer.weight)
        steps, scale, bias = quantize(
            Affine(layer.weight * divisor[:, None], layer.bias), spread.mean / divisor
        )
        hidden = graph.op("Mul", hidden, 1 / divisor)
        above, below = (
            graph.op("Div", graph.op(extreme, hidden, ints(1)), np.array(room, np.float32))
            for extreme, room in (("ReduceMax", 255 - _GELU_ZERO), ("ReduceMin", -_GELU_ZERO))
        )
        step = graph.op("Max", above, below)
        zero = np.array(_GELU_ZERO, np.uint8)
        row_steps = graph.op("Reshape", step, ints(-1))
        zeros = graph.op("Expand", zero, graph.op("Shape", row_steps))
        rounded = graph.op("QuantizeLinear", hidden, row_steps, zeros, axis=0)
        product = graph.op(
            "com.microsoft.MatMulIntegerToFloat",
            rounded,
            steps,
            np.ones((), np.float32),
            scale,
            zero,
        )
        return graph.op("Add", graph.op("Mul", product, step), bias)
