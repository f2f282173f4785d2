"""Makes the classifier of the photo-classifier's default method.

    python -m scripts.fit_kinds DATA

Prompts name every kind. They are corrected on the `train` split of `kinds`, on pictures made from
it, and on pictures of signs and screens from the `train` split of `tags`.
"""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np

from benchmarks import made_kinds
from benchmarks.harness import arguments
from picmesh.prompted import Floats, PromptedClassifier
from picmesh_services.embedder.model import SPACE
from picmesh_services.photo_classifier.kinds import GRAPHICS, PHOTO
from picmesh_services.photo_classifier.service import DATA
from scripts.kind_prompts import PROMPTS
from scripts.prompting import SHARPNESS, embed_prompts, training_rows, vectors_in, vectors_of
from scripts.training import train_split

PENALTY = 0.005  # By cross-validation on the same pictures.


def examples(options: Namespace) -> Iterator[tuple[Floats, set[str]]]:
    for row, vector in training_rows(options, "kinds"):
        yield vector, {row["kind"]}
    made = made_kinds.make(options.data, "train", options.work)
    for file, vector in vectors_in(made, options.work / "kinds-made-train").items():
        yield vector, {file.partition("-")[0].replace("monochrome", PHOTO)}
    # A few of these are graphics, so all that is known is that the writing was not laid over them.
    tagged = train_split(options.data, "tags")
    signs = [f for f, row in tagged.items() if {"sign", "computer"} & {*row["concepts"].split(";")}]
    for vector in vectors_of(signs, options.work / "kinds-signs"):
        yield vector, {PHOTO, *GRAPHICS}


def main() -> None:
    vectors, kinds = zip(*examples(arguments(__doc__).parse_args()), strict=True)
    prompts = {kind: SHARPNESS * rows for kind, rows in embed_prompts(PROMPTS).items()}
    untaught = PromptedClassifier.from_prompts(SPACE, prompts, np.mean(vectors, axis=0))
    fitted = untaught.corrected(np.array(vectors), kinds, PENALTY)
    (DATA / "vector.safetensors").write_bytes(fitted.dump(method="vector"))


if __name__ == "__main__":
    main()
