"""Makes the structure-analyzer's classifiers.

    python -m scripts.fit_structure DATA

The default's prompts are corrected on the `train` split of `structure`. That has no pictures with
only some structure, so the paper's classifiers also learn from the `train` split of `keywords`.
"""

import random
from argparse import Namespace
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.harness import arguments, read_rows
from picmesh.prompted import PromptedClassifier
from picmesh_services.embedder.model import SPACE
from picmesh_services.structure_analyzer.analysis import analyse, joined
from picmesh_services.structure_analyzer.classifiers import PaperClassifiers
from picmesh_services.structure_analyzer.levels import HIGH, NONE, SOME
from picmesh_services.structure_analyzer.service import DATA
from scripts.prompting import SHARPNESS, embed_prompts, training_rows
from scripts.structure_prompts import PROMPTS

PENALTY = 0.03  # By cross-validation on the same pictures.

_EXAMPLES_A_LEVEL = 100
# Scenes of `structure` and keywords of `keywords`. The first level that fits is taken.
_WORDS = {
    HIGH: "buildings street",
    SOME: "jet cars train locomotive ships formula",
    NONE: "forest glacier mountain sea birds bear cat flowers",
}


def level_of(words: str) -> str | None:
    return next((level for level in _WORDS if {*words.split(";")} & {*_WORDS[level].split()}), None)


def default_classifier(options: Namespace) -> PromptedClassifier:
    rows, labels = [], []
    for row, vector in training_rows(options, "structure"):
        preview = (options.data / "structure" / row["file"]).read_bytes()
        rows.append(joined(vector, analyse(preview, with_texture=False)[1].geometry))
        labels.append({level_of(row["scene"]) or NONE})
    prompts = {level: SHARPNESS * vectors for level, vectors in embed_prompts(PROMPTS).items()}
    untaught = PromptedClassifier.from_prompts(SPACE, prompts, np.mean(rows, axis=0))
    return untaught.corrected(np.array(rows), labels, PENALTY)


def paper_classifiers(data: Path) -> PaperClassifiers:
    files = defaultdict(list)
    for data_set, column in (("structure", "scene"), ("keywords", "keywords")):
        for row in read_rows(data / data_set / "labels.csv"):
            if row["split"] == "train":
                files[level_of(row[column])].append(data / data_set / row["file"])
    chosen = {
        file: level
        for level in _WORDS
        for file in random.Random(0).sample(files[level], _EXAMPLES_A_LEVEL)
    }
    measured = [analyse(file.read_bytes(), with_texture=True)[1] for file in chosen]
    return PaperClassifiers.train(measured, [*chosen.values()])


def main() -> None:
    options = arguments(__doc__).parse_args()
    (DATA / "vector.safetensors").write_bytes(default_classifier(options).dump(method="vector"))
    (DATA / "paper.safetensors").write_bytes(paper_classifiers(options.data).dump())


if __name__ == "__main__":
    main()
