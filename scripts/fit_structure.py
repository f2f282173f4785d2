"""Makes the structure-analyzer's classifiers.

    python -m scripts.fit_structure DATA

They learn from the `train` split of `structure`. That has no vehicles, animals or graphics, so
pictures from the `train` splits of `keywords` and `kinds` are added.
"""

import random
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.harness import arguments
from picmesh.prompted import Floats, PromptedClassifier
from picmesh_services.decoder import preview
from picmesh_services.embedder.model import SPACE
from picmesh_services.structure_analyzer.analysis import analyse, joined
from picmesh_services.structure_analyzer.classifiers import PaperClassifiers
from picmesh_services.structure_analyzer.levels import HIGH, NONE, SOME
from picmesh_services.structure_analyzer.service import DATA
from scripts.prompting import SHARPNESS, embed_prompts, training_rows, vectors_of
from scripts.structure_prompts import PROMPTS
from scripts.training import train_split

PENALTY = 0.03  # By cross-validation on the same pictures.

_EXAMPLES_A_LEVEL = 100
_OTHERS_A_LEVEL = 25
_ABSTRACT_KINDS = ("logo", "flag", "chart", "diagram", "map", "screenshot")
# Scenes of `structure` and keywords of `keywords`. The first level that fits is taken.
_WORDS = {
    HIGH: "buildings street",
    SOME: "jet cars train locomotive ships formula",
    NONE: "forest glacier mountain sea birds bear cat flowers",
}


def level_of(words: str) -> str | None:
    return next((level for level in _WORDS if {*words.split(";")} & {*_WORDS[level].split()}), None)


def files_by_level(data: Path, data_set: str, column: str) -> dict[str | None, list[Path]]:
    """In the order of their names, which are hashes."""
    files = defaultdict(list)
    for file, row in train_split(data, data_set).items():
        files[level_of(row[column])].append(file)
    return files


def examples(options: Namespace) -> Iterator[tuple[Path, Floats, set[str]]]:
    for row, vector in training_rows(options, "structure"):
        file = options.data / "structure" / row["file"]
        yield file, vector, {level_of(row["scene"]) or NONE}
    for row, vector in training_rows(options, "kinds"):
        if row["kind"] in _ABSTRACT_KINDS:
            yield options.data / "kinds" / row["file"], vector, {NONE}
    others = files_by_level(options.data, "keywords", "keywords")
    chosen = {file: level for level in _WORDS for file in others[level][:_OTHERS_A_LEVEL]}
    vectors = vectors_of([*chosen], options.work / "structure-others")
    for (file, level), vector in zip(chosen.items(), vectors, strict=True):
        # A keyword says that there is a building, but not that it fills the picture.
        yield file, vector, {HIGH, SOME} if level == HIGH else {level}


def _as_jpeg(file: Path) -> bytes:
    if file.suffix == ".jpg":
        return file.read_bytes()
    return preview.encode(Image.open(file).convert("RGB"), b"", 1)


def default_classifier(options: Namespace) -> PromptedClassifier:
    files, vectors, labels = zip(*examples(options), strict=True)
    geometry = (analyse(_as_jpeg(file), with_texture=False)[1].geometry for file in files)
    rows = np.array([joined(*pair) for pair in zip(vectors, geometry, strict=True)])
    prompts = {level: SHARPNESS * units for level, units in embed_prompts(PROMPTS).items()}
    untaught = PromptedClassifier.from_prompts(SPACE, prompts, rows.mean(axis=0))
    return untaught.corrected(rows, labels, PENALTY)


def paper_classifiers(data: Path) -> PaperClassifiers:
    scenes = files_by_level(data, "structure", "scene")
    others = files_by_level(data, "keywords", "keywords")
    chosen = {
        file: level
        for level in _WORDS
        for file in random.Random(0).sample(scenes[level] + others[level], _EXAMPLES_A_LEVEL)
    }
    measured = [analyse(file.read_bytes(), with_texture=True)[1] for file in chosen]
    return PaperClassifiers.train(measured, [*chosen.values()])


def main() -> None:
    options = arguments(__doc__).parse_args()
    (DATA / "vector.safetensors").write_bytes(default_classifier(options).dump(method="vector"))
    (DATA / "paper.safetensors").write_bytes(paper_classifiers(options.data).dump())


if __name__ == "__main__":
    main()
