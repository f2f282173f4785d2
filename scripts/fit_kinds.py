"""Makes the classifier of the photo-classifier's default method.

    python -m scripts.fit_kinds DATA

Prompts name every kind. They are corrected on the `train` split of `kinds`, on pictures made from
it, and on pictures of signs and screens from the `train` split of `tags`.
"""

import shutil
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import made_kinds
from benchmarks.harness import arguments, read_rows
from picmesh.prompted import Floats, PromptedClassifier
from picmesh_services.embedder.model import SPACE
from picmesh_services.photo_classifier.kinds import GRAPHICS, PHOTO
from picmesh_services.photo_classifier.service import DATA
from scripts.kind_prompts import PROMPTS
from scripts.prompting import SHARPNESS, embed_prompts, training_rows, vectors_in

PENALTY = 0.01  # By cross-validation on the same pictures.


def examples(options: Namespace) -> Iterator[tuple[Floats, set[str]]]:
    for row, vector in training_rows(options, "kinds"):
        yield vector, {row["kind"]}
    made = made_kinds.make(options.data, "train", options.work)
    for file, vector in vectors_in(made, options.work / "kinds-made-train").items():
        yield vector, {file.partition("-")[0].replace("monochrome", PHOTO)}
    # A few of these are graphics, so all that is known is that the writing was not laid over them.
    for vector in vectors_in(signs(options), options.work / "kinds-signs").values():
        yield vector, {PHOTO, *GRAPHICS}


def signs(options: Namespace) -> Path:
    """A folder of pictures that have writing in the scene."""
    (folder := options.work / "kinds-made" / "signs").mkdir(exist_ok=True)
    for row in read_rows(options.data / "tags/labels.csv"):
        if row["split"] == "train" and {"sign", "computer"} & {*row["concepts"].split(";")}:
            shutil.copy(options.data / "tags" / row["file"], folder)
    return folder


def main() -> None:
    vectors, kinds = zip(*examples(arguments(__doc__).parse_args()), strict=True)
    prompts = {kind: SHARPNESS * rows for kind, rows in embed_prompts(PROMPTS).items()}
    untaught = PromptedClassifier.from_prompts(SPACE, prompts, np.mean(vectors, axis=0))
    fitted = untaught.corrected(np.array(vectors), kinds, PENALTY)
    (DATA / "vector.safetensors").write_bytes(fitted.dump(method="vector"))


if __name__ == "__main__":
    main()
