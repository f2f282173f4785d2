"""Token merging: tokens that say much the same, and that matter little, go on as one.

This follows ToMe (Bolya and others, 2023) in merging between attention and the MLP, and in keeping
count of sizes. It chooses differently: any token may join any other, and pairs are ranked by Ward's
criterion, with a token's importance as its mass. So sky and blur go first, and a small subject is
spared.
"""

from typing import NamedTuple

import numpy as np

from picmesh_services.embedder.graph import Graph, ints

_NEVER = np.array(np.inf, np.float32)
_CLASH = np.array(1.5, np.float32)


class Plan(NamedTuple):
    """Which tokens merge. Each field names a tensor."""

    staying: str
    """Indices, shape (count - merges,), in the order of the merged tokens."""
    leaving: str
    """Indices, shape (merges,)."""
    joins: str
    """Shape (count - merges, merges): 1 where a leaving token joins a staying one, else 0."""


def plan(graph: Graph, points: str, mass: str, count: int, merges: int) -> Plan:
    """Choose the cheapest `merges`, given points of shape (count, n) and masses (count, 1)."""
    products = graph.op("Gemm", points, points, transB=1)
    squares = graph.op(
        "GatherElements", products, np.arange(count, dtype=np.int64)[:, None], axis=1
    )
    half = graph.op("Sub", squares, products)
    distance = graph.op("Add", half, graph.op("Transpose", half))
    lightness = graph.op("Reciprocal", mass)
    across = graph.op("Reshape", lightness, ints(1, -1))
    cost = graph.op("Div", distance, graph.op("Add", lightness, across))
    # A token may only join a heavier one, so that no chain of joins can be a loop.
    cost = graph.op("Where", graph.op("Greater", lightness, across), cost, _NEVER)
    cost, partner = (
        graph.op("Squeeze", each) for each in graph.ops("TopK", 2, cost, ints(1), largest=0)
    )
    cost = _discourage_clashes(graph, cost, partner, count)
    _, order = graph.ops("TopK", 2, cost, ints(count), largest=0)
    leaving, staying = graph.ops("Split", 2, order, ints(merges, count - merges))

    # The partner may be leaving too. Each round of pointer jumping halves the longest chain.
    partners = graph.op("Gather", partner, leaving)
    end = graph.op("ScatterElements", np.arange(count, dtype=np.int64), leaving, partners)
    for _ in range((merges - 1).bit_length()):
        end = graph.op("Gather", end, end)
    joins = graph.op(
        "Equal", graph.op("Unsqueeze", staying, ints(1)), graph.op("Gather", end, leaving)
    )
    return Plan(staying, leaving, graph.op("CastLike", joins, cost))


def _discourage_clashes(graph: Graph, cost: str, partner: str, count: int) -> str:
    """Raise the cost of a join that shares a token with a cheaper one. Shapes are (count,).

    Each was priced as if it were the only one. This comes close to merging one pair at a time.
    """
    chosen = graph.op("Equal", np.arange(count, dtype=np.int64)[:, None], partner)
    best_offer = graph.op("ReduceMin", graph.op("Where", chosen, cost, _NEVER), ints(1), keepdims=0)
    raised = cost
    for rival in (best_offer, *(graph.op("Gather", each, partner) for each in (best_offer, cost))):
        raised = graph.op(
            "Where", graph.op("Less", rival, cost), graph.op("Mul", raised, _CLASH), raised
        )
    return raised


def add_up(graph: Graph, plan: Plan, values: str) -> str:
    """Sum the rows of `values`, shape (count, n), over the tokens that merge."""
    arriving = graph.op("MatMul", plan.joins, graph.op("Gather", values, plan.leaving))
    return graph.op("Add", graph.op("Gather", values, plan.staying), arriving)


def merge(graph: Graph, plan: Plan, tokens: str, sizes: str) -> tuple[str, str]:
    """Average the tokens by their sizes, shape (count, 1). Returns the new tokens and sizes."""
    totals = add_up(graph, plan, sizes)
    return graph.op("Div", add_up(graph, plan, graph.op("Mul", tokens, sizes)), totals), totals


def follow(graph: Graph, plan: Plan, owners: str, staying: int) -> str:
    """Turn indices of tokens into the indices that they have once `staying` tokens are left."""
    before = graph.op("Concat", plan.staying, plan.leaving, axis=0)
    joined = graph.op("ArgMax", plan.joins, keepdims=0)
    after = graph.op("Concat", np.arange(staying, dtype=np.int64), joined, axis=0)
    return graph.op("Gather", graph.op("ScatterElements", before, before, after), owners)


def attention_bias(graph: Graph, sizes: str, power: float) -> str:
    """What to add to attention scores so that a token counts `size ** power` times."""
    logs = graph.op("Log", graph.op("Reshape", sizes, ints(-1)))
    return graph.op("Mul", logs, np.array(power, np.float32))
