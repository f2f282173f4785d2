"""Token merging (Bolya and others, 2023): tokens that say the same thing go on as one."""

import numpy as np

from picmesh_services.embedder.graph import Graph, ints


def destinations(graph: Graph, features: str, count: int, merges: int) -> str:
    """Choose `merges` tokens to join their likes. Returns each token's new place, shape (count,)."""
    unit = graph.op("LpNormalization", features)
    even, odd = np.arange(0, count, 2), np.arange(1, count, 2)
    likeness = graph.op(
        "Gemm", graph.op("Gather", unit, even), graph.op("Gather", unit, odd), transB=1
    )
    best = graph.op("ReduceMax", likeness, ints(1), keepdims=0)
    partner = graph.op("ArgMax", likeness, axis=1, keepdims=0)
    _, order = graph.ops("TopK", 2, best, ints(len(even)))
    leaving, staying = graph.ops("Split", 2, order, ints(merges, len(even) - merges))
    places = graph.op(
        "Concat",
        np.arange(len(odd)),
        graph.op("Gather", partner, leaving),
        np.arange(len(odd), count - merges),
        axis=0,
    )
    who = graph.op("Concat", odd, graph.op("Gather", even, order), axis=0)
    return graph.op("ScatterElements", np.zeros(count, np.int64), who, places)


def merge(graph: Graph, tokens: str, sizes: str, places: str, remaining: int) -> tuple[str, str]:
    """Average the tokens that share a place, by size. Returns the new tokens and sizes."""
    member = graph.op("Equal", np.arange(remaining)[:, None], places)
    shares = graph.op("Where", member, sizes, np.zeros((), np.float32))
    totals = graph.op("ReduceSum", shares, ints(1))
    return graph.op("MatMul", graph.op("Div", shares, totals), tokens), graph.op(
        "Reshape", totals, ints(-1)
    )
