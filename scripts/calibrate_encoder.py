"""Measures the input of each linear layer, which the `fast` precision needs to quantize it.

    python -m scripts.calibrate_encoder DATA

DATA is the folder of evaluation data. Only pictures of its train splits are read, and captions 2 to
4. Raise `REVISIONS["fast"]` in the embedder's model.py afterwards.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from benchmarks.harness import read_rows
from picmesh.inference import open_session
from picmesh.plugin import Context
from picmesh_services.embedder import recipes
from picmesh_services.embedder.build import CHECKPOINT
from picmesh_services.embedder.encoders import prepare, squash
from picmesh_services.embedder.graph import Graph
from picmesh_services.embedder.model import WEIGHTS
from picmesh_services.embedder.regions import Tokens
from picmesh_services.embedder.towers import Recipe, image_tower, text_tower
from picmesh_services.embedder.vocabulary import Vocabulary
from picmesh_services.embedder.weights import Floats, Weights
from scripts.training import train_files, train_split


def pixels(path: Path) -> NDArray[np.uint8]:
    with Image.open(path) as picture:
        return squash(picture)


def sample_texts(data: Path) -> list[str]:
    captions = [
        row["caption"] for row in read_rows(data / "captions/labels.csv") if row["n"] == "2"
    ]
    keywords = [row["keywords"] for row in train_split(data, "keywords").values()]
    others = ["ein Hund", "犬が走る", "собака на пляже"]
    return captions[:20] + [each.split(";")[0] for each in keywords[:10]] + others


def measure_spreads(path: Path, inputs: Iterable[NDArray[Any]]) -> dict[str, NDArray[np.float16]]:
    """The mean and reach of each linear layer's input in the graph at `path`."""
    session = open_session(path, threads=1)
    results = ("vector", *Tokens._fields)
    names = [output.name for output in session.get_outputs() if output.name not in results]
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    weights = Weights(CHECKPOINT.fetch(WEIGHTS, None, print))
    vocabulary = Vocabulary(prepare("exact", Context.bare()))
    pictures = map(pixels, train_files(data, "tags")[-16:] + train_files(data, "kinds")[-16:])
    texts = (vocabulary.rows(vocabulary.sequence(text)) for text in sample_texts(data))

    with TemporaryDirectory() as scratch:
        path = Path(scratch, "tower.onnx")
        for name, tower, inputs in (("image", image_tower, pictures), ("text", text_tower, texts)):
            graph = Graph(path)
            graph.save(tower(graph, weights, Recipe()))
            spreads = measure_spreads(path, inputs)
            np.savez(recipes.DATA / f"{name}_spreads.npz", allow_pickle=False, **spreads)


if __name__ == "__main__":
    main()
