"""Turns the publisher's files into all that the embedder loads."""

import shutil
from pathlib import Path

from picmesh_services.embedder import checkpoint, recipes
from picmesh_services.embedder.checkpoint import Report
from picmesh_services.embedder.graph import Graph
from picmesh_services.embedder.model import (
    TOKEN_TABLE,
    VOCABULARY,
    VOCABULARY_SIZE,
    WEIGHTS,
    Precision,
)
from picmesh_services.embedder.towers import Recipe, image_tower, text_tower
from picmesh_services.embedder.weights import Weights

_ROWS_AT_ONCE = 8000


def build(folder: Path, precision: Precision, models: Path | None, report: Report) -> None:
    """Write both towers, the vocabulary and the token table into the empty `folder`."""
    shutil.copyfile(checkpoint.fetch(VOCABULARY, models, report), folder / VOCABULARY)
    weights = Weights(checkpoint.fetch(WEIGHTS, models, report))
    for name, tower in (("image", image_tower), ("text", text_tower)):
        report(f"Preparing the {name} encoder (first run only)")
        graph = Graph(folder / f"{name}.onnx")
        recipe = recipes.fast(name) if precision == "fast" else Recipe()
        graph.save({"vector": tower(graph, weights, recipe)["vector"]})
    report("Preparing the token table (first run only)")
    write_token_table(folder / TOKEN_TABLE, weights)


def write_token_table(path: Path, weights: Weights) -> None:
    """Bare half floats, shape (VOCABULARY_SIZE, WIDTH)."""
    embeddings = weights.under("text_model.embeddings")
    with path.open("wb") as file:
        for start in range(0, VOCABULARY_SIZE, _ROWS_AT_ONCE):
            rows = embeddings.tensor("token_embedding.weight", slice(start, start + _ROWS_AT_ONCE))
            file.write(rows.astype("<f2").data)
