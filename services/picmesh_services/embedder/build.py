"""Turns the publisher's files into all that the embedder loads."""

import shutil
from pathlib import Path

import numpy as np

from picmesh.cache import Report
from picmesh.hub import Published
from picmesh_services.embedder import recipes
from picmesh_services.embedder.graph import Graph
from picmesh_services.embedder.model import (
    COMMIT,
    REGION_PROJECTION,
    REPOSITORY,
    SHA256,
    TOKEN_TABLE,
    VOCABULARY,
    VOCABULARY_SIZE,
    WEIGHTS,
    Precision,
)
from picmesh_services.embedder.regions import Tokens
from picmesh_services.embedder.towers import Recipe, image_tower, region_projection, text_tower
from picmesh_services.embedder.weights import Weights

CHECKPOINT = Published(REPOSITORY, SHA256, COMMIT)

_ROWS_AT_ONCE = 8000


def build(folder: Path, precision: Precision, models: Path | None, report: Report) -> None:
    """Write both towers, the vocabulary and the token table into the empty `folder`."""
    shutil.copyfile(CHECKPOINT.fetch(VOCABULARY, models, report), folder / VOCABULARY)
    weights = Weights(CHECKPOINT.fetch(WEIGHTS, models, report))
    for name, tower, more in (("image", image_tower, Tokens._fields), ("text", text_tower, ())):
        report(f"Preparing the {name} encoder (first run only)")
        graph = Graph(folder / f"{name}.onnx")
        recipe = recipes.fast(name) if precision == "fast" else Recipe()
        tensors = tower(graph, weights, recipe)
        graph.save({output: tensors[output] for output in ("vector", *more)})
    np.save(folder / REGION_PROJECTION, np.vstack(region_projection(weights)))
    report("Preparing the token table (first run only)")
    write_token_table(folder / TOKEN_TABLE, weights)


def write_token_table(path: Path, weights: Weights) -> None:
    """Bare half floats, shape (VOCABULARY_SIZE, WIDTH)."""
    embeddings = weights.under("text_model.embeddings")
    with path.open("wb") as file:
        for start in range(0, VOCABULARY_SIZE, _ROWS_AT_ONCE):
            rows = embeddings.tensor("token_embedding.weight", slice(start, start + _ROWS_AT_ONCE))
            file.write(rows.astype("<f2").data)
