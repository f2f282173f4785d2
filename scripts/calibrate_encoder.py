"""Measures and fits the numbers behind the embedder's `fast` precision.

    uv run scripts/calibrate_encoder.py DATA

DATA is the folder of evaluation data. Only pictures of its train splits are read, and captions 2 to
4. Raise `REVISIONS["fast"]` in the embedder's model.py afterwards.
"""

import argparse
import csv
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from platformdirs import user_cache_path

from picmesh.plugin import Context
from picmesh_services.embedder import checkpoint, recipes
from picmesh_services.embedder.encoders import prepare, squash
from picmesh_services.embedder.graph import Graph
from picmesh_services.embedder.model import WEIGHTS
from picmesh_services.embedder.runtime import Tower, open_session
from picmesh_services.embedder.towers import Recipe, image_tower, text_tower
from picmesh_services.embedder.vocabulary import Vocabulary
from picmesh_services.embedder.weights import Floats, Weights

CORRECTION_PICTURES = {"tags": 400, "kinds": 150, "keywords": 150}
RIDGE = 1.0
RANK = 64


def rows(data: Path, name: str) -> list[dict[str, str]]:
    with (data / name / "labels.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def train_files(data: Path, name: str) -> list[Path]:
    return [data / name / row["file"] for row in rows(data, name) if row["split"] == "train"]


def pixels(path: Path) -> NDArray[np.uint8]:
    with Image.open(path) as picture:
        return squash(picture)


def sample_texts(data: Path) -> list[str]:
    captions = [row["caption"] for row in rows(data, "captions") if row["n"] == "2"]
    keywords = [row["keywords"] for row in rows(data, "keywords") if row["split"] == "train"]
    others = ["ein Hund", "犬が走る", "собака на пляже"]
    return captions[:20] + [each.split(";")[0] for each in keywords[:10]] + others


def correction_files(data: Path) -> list[Path]:
    files = [
        file
        for name, count in CORRECTION_PICTURES.items()
        for file in train_files(data, name)[:count]
    ]
    random.Random(0).shuffle(files)
    return files


def measure_spreads(path: Path, inputs: Iterable[NDArray[Any]]) -> dict[str, NDArray[np.float16]]:
    """The mean and reach of every tensor but the vector that the graph at `path` puts out."""
    session = open_session(path, threads=1)
    names = [output.name for output in session.get_outputs() if output.name != "vector"]
    seen: dict[str, list[list[Floats]]] = {name: [] for name in names}
    for values in inputs:
        for name, tokens in zip(names, session.run(names, {"input": values}), strict=True):
            seen[name].append([tokens.mean(axis=0), tokens.min(axis=0), tokens.max(axis=0)])
    spreads = {}
    for name, samples in seen.items():
        means, lows, highs = np.transpose(samples, (1, 0, 2))
        mean = means.mean(axis=0)
        reach = np.maximum(highs.max(axis=0) - mean, mean - lows.min(axis=0))
        spreads[name] = np.array([mean, reach], np.float16)
    return spreads


def fit_correction(fast: Floats, exact: Floats) -> dict[str, NDArray[np.float16]]:
    """Reduced-rank ridge regression of the error on the vector. Both have shape (n, WIDTH)."""
    centre, error = fast.mean(axis=0), exact - fast
    centred = fast - centre
    gram = centred.T @ centred + RIDGE * np.eye(len(centre))
    slope = np.linalg.solve(gram, centred.T @ error)
    up = np.linalg.svd(centred @ slope, full_matrices=False).Vh[:RANK]
    down = slope @ up.T
    bias = error.mean(axis=0) - centre @ down @ up
    return {"down": down.astype("f2"), "up": up.astype("f2"), "bias": bias.astype("f2")}


def encode(path: Path, weights: Weights, recipe: Recipe, files: Sequence[Path]) -> Floats:
    graph = Graph(path)
    graph.save({"vector": image_tower(graph, weights, recipe)["vector"]})
    tower = Tower(path, threads=1)
    return np.array([tower(pixels(file)) for file in files])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    weights = Weights(checkpoint.fetch(WEIGHTS, None, print))
    context = Context(user_cache_path("picmesh"), None, 1, frozenset(), print)
    vocabulary = Vocabulary(prepare("exact", context))
    pictures = map(pixels, train_files(data, "tags")[-16:] + train_files(data, "kinds")[-16:])
    texts = (vocabulary.rows(vocabulary.sequence(text)) for text in sample_texts(data))

    with TemporaryDirectory() as scratch:
        path = Path(scratch, "tower.onnx")
        for name, tower, inputs in (("image", image_tower, pictures), ("text", text_tower, texts)):
            graph = Graph(path)
            graph.save(tower(graph, weights, Recipe()))
            spreads = measure_spreads(path, inputs)
            np.savez(recipes.DATA / f"{name}_spreads.npz", allow_pickle=False, **spreads)
        files = correction_files(data)
        exact = encode(path, weights, Recipe(), files)
        fast = encode(path, weights, replace(recipes.fast("image"), correction=None), files)
    np.savez(recipes.DATA / "correction.npz", allow_pickle=False, **fit_correction(fast, exact))


if __name__ == "__main__":
    main()
