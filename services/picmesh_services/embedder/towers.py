"""SigLIP 2's image and text towers, written as ONNX graphs straight from the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from picmesh_services.embedder import merging, salience
from picmesh_services.embedder.graph import Graph, ints
from picmesh_services.embedder.model import (
    GRID,
    HEAD_WIDTH,
    HEADS,
    LAYERS,
    PATCH,
    PATCHES,
    SIDE,
    TEXT_LENGTH,
    WIDTH,
)
from picmesh_services.embedder.quantization import Spread
from picmesh_services.embedder.salience import Salience
from picmesh_services.embedder.transformer import Transformer, gelu, linear, norm
from picmesh_services.embedder.weights import Affine, Weights

# Within the layers, a merged token is best counted for a little less than its patches. By trial.
_SIZE_POWER = 0.8


@dataclass(frozen=True)
class Recipe:
    """The short cuts that a tower takes. The default takes none."""

    spreads: Mapping[str, Spread] | None = None
    """The input of each linear layer on sample data. Given these, the layers work in integers."""
    merges: Mapping[int, int] = field(default_factory=dict)
    """How many tokens to merge away in each layer."""
    saliences: Sequence[Salience] = ()
    """One for each layer. Merging needs them."""


def image_tower(graph: Graph, weights: Weights, recipe: Recipe) -> dict[str, str]:
    """From RGB bytes, shape (SIDE, SIDE, 3), to "vector", shape (1, WIDTH), of any length.

    Returns that tensor, those of `regions.Tokens` and, for calibration, each linear layer's input.
    """
    tower = weights.under("vision_model")
    layers = Transformer(graph, tower, recipe.spreads)
    tokens = _embed_patches(graph, tower.under("embeddings"))
    count, sizes = PATCHES, graph.op("Identity", np.ones((PATCHES, 1), np.float32))
    bias, owners = None, graph.op("Identity", np.arange(PATCHES, dtype=np.int64))
    for index in range(LAYERS):
        layer = layers.attend(index, tokens, bias=bias)
        tokens = layer.tokens
        if merges := recipe.merges.get(index):
            points = salience.features(graph, layer, recipe.saliences[index])
            mass = salience.mass(graph, layer, sizes, recipe.saliences[index])
            plan = merging.plan(graph, points, mass, count, merges)
            tokens, sizes = merging.merge(graph, plan, tokens, sizes)
            bias = merging.attention_bias(graph, sizes, _SIZE_POWER)
            count -= merges
            owners = merging.follow(graph, plan, owners, count)
        tokens = layers.feed_forward(index, tokens)
    tokens = norm(graph, tokens, tower.layer("post_layernorm"))
    vector, scores = _pool(
        graph, tower.under("head"), tokens, merging.attention_bias(graph, sizes, 1)
    )
    attention = graph.op("ReduceMean", graph.op("Softmax", scores), ints(0), keepdims=0)
    heed = graph.op("Mul", attention, np.array(count, np.float32))
    return {"vector": vector, "tokens": tokens, "owners": owners, "heed": heed, **layers.inputs}


def region_projection(weights: Weights) -> Affine:
    """What the pooling head does to a mean of tokens. Its MLP is left out: that was trained on
    whole pictures, and names regions less well."""
    attention = weights.under("vision_model.head.attention")
    values = slice(2 * WIDTH, None)
    to_value = Affine(
        attention.tensor("in_proj_weight", values).T, attention.tensor("in_proj_bias", values)
    )
    out = attention.layer("out_proj")
    return Affine(to_value.weight @ out.weight, to_value.bias @ out.weight + out.bias)


def text_tower(graph: Graph, weights: Weights, recipe: Recipe) -> dict[str, str]:
    """From rows of the token table, shape (TEXT_LENGTH, WIDTH), to "vector" as in `image_tower`."""
    tower = weights.under("text_model")
    layers = Transformer(graph, tower, recipe.spreads)
    rows = graph.input("input", np.float32, (TEXT_LENGTH, WIDTH))
    tokens = graph.op("Add", rows, tower.tensor("embeddings.position_embedding.weight"))
    for index in range(LAYERS):
        # The vector is read at the last position, so the last layer need compute no other.
        tokens = layers.attend(index, tokens, last_only=index == LAYERS - 1).tokens
        tokens = layers.feed_forward(index, tokens)
    last = norm(graph, tokens, tower.layer("final_layer_norm"))
    return {"vector": linear(graph, last, tower.layer("head")), **layers.inputs}


def _embed_patches(graph: Graph, weights: Weights) -> str:
    pixels = graph.input("input", np.uint8, (SIDE, SIDE, 3))
    squares = graph.op("Reshape", pixels, ints(GRID, PATCH, GRID, PATCH * 3))
    squares = graph.op("Transpose", squares, perm=[0, 2, 1, 3])
    patches = graph.op("Cast", graph.op("Reshape", squares, ints(PATCHES, -1)), to=1)
    centred = graph.op("Sub", patches, np.array(127.5, np.float32))
    kernel = weights.tensor("patch_embedding.weight").transpose(2, 3, 1, 0).reshape(-1, WIDTH)
    offsets = weights.tensor("patch_embedding.bias") + weights.tensor("position_embedding.weight")
    return linear(graph, centred, Affine(kernel / 127.5, offsets))


def _pool(graph: Graph, head: Weights, tokens: str, bias: str) -> tuple[str, str]:
    """The attention pooling head, rearranged so that no token is projected.

    Its one query is a constant, which folds into the key weights. The value weights are linear, so
    they can follow the averaging. The key bias moves all scores alike, and drops out.
    Returns the vector, and the scores before `bias`, shape (HEADS, count).
    """
    to_query, to_key, to_value = head.tensor("attention.in_proj_weight").reshape(
        3, HEADS, HEAD_WIDTH, WIDTH
    )
    query_bias, _, value_bias = head.tensor("attention.in_proj_bias").reshape(3, HEADS, HEAD_WIDTH)
    query = (to_query @ head.tensor("probe").ravel() + query_bias) / HEAD_WIDTH**0.5
    scores = graph.op("Gemm", np.einsum("hd,hdw->hw", query, to_key), tokens, transB=1)
    means = graph.op("MatMul", graph.op("Softmax", graph.op("Add", scores, bias)), tokens)
    means = graph.op("Reshape", means, ints(HEADS, -1, WIDTH))
    values = graph.op("MatMul", means, to_value.transpose(0, 2, 1))
    values = graph.op("Add", graph.op("Reshape", values, ints(1, WIDTH)), value_bias.ravel())
    pooled = linear(graph, values, head.layer("attention.out_proj"))
    hidden = linear(graph, norm(graph, pooled, head.layer("layernorm")), head.layer("mlp.fc1"))
    return graph.op(
        "Add", pooled, linear(graph, gelu(graph, hidden), head.layer("mlp.fc2"))
    ), scores
