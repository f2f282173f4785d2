"""Prompts and pictures as vectors, for the scripts that fit a `PromptedClassifier`."""

import shutil
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.harness import Bench, embedded
from benchmarks.in_process import context
from picmesh.prompted import Floats
from picmesh.vectors import unpack
from picmesh_gateway.catalog.records import Record
from scripts.training import train_split

SHARPNESS = 100
"""Turns a cosine into a logit. At 50, a vague prompt's class takes many pictures from the rest."""


def embed_prompts(prompts: Mapping[str, Sequence[Sequence[str]]]) -> dict[str, Floats]:
    """Unit vectors by class. A prompt is given in several wordings, whose vectors are averaged."""
    texts = sorted({text for rows in prompts.values() for wordings in rows for text in wordings})
    vectors = dict(zip(texts, map(unpack, context().embed_text(texts)), strict=True))
    sums = {
        name: np.array([np.sum([vectors[text] for text in wordings], axis=0) for wordings in rows])
        for name, rows in prompts.items()
    }
    return {name: rows / np.linalg.norm(rows, axis=1, keepdims=True) for name, rows in sums.items()}


def training_rows(options: Namespace, data_set: str) -> Iterator[tuple[dict[str, str], Floats]]:
    """Each row of a set's `train` split, with its picture's vector."""
    records = embedded(options, data_set).records(options.data / data_set)
    for row in train_split(options.data, data_set).values():
        yield row, _vector(records[row["file"]])


def vectors_in(folder: Path, library: Path) -> dict[str, Floats]:
    """By file name, in order."""
    records = Bench(library, ["decoder", "embedder"]).index(folder).records(folder)
    return {file: _vector(records[file]) for file in sorted(records)}


def vectors_of(files: Sequence[Path], library: Path) -> list[Floats]:
    """For a few pictures of a large set, whose rest need not be encoded."""
    (folder := library.with_name(f"{library.name}-files")).mkdir(exist_ok=True)
    for file in files:
        shutil.copy2(file, folder)
    vectors = vectors_in(folder, library)
    return [vectors[file.name] for file in files]


def _vector(record: Record) -> Floats:
    return unpack(record.results["embedder"].output.vector)
