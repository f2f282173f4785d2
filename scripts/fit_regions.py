"""Makes the region-classifier's data/prototypes.safetensors, with no labels.

    python -m scripts.fit_regions DATA

The text vectors are those of the built-in vocabularies. The habits of backdrops are a ridge
regression from a region's colour, texture and place to what its vector alone says that it is, on
pictures of the `train` splits of `tags` and `keywords`. Raise the plug-in's revision afterwards.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import Ridge

from benchmarks.harness import arguments
from picmesh.plugin import Context
from picmesh.v1.service_pb2 import Task
from picmesh_services.embedder.model import SPACE, WIDTH
from picmesh_services.embedder.plugin import EmbedderPlugin
from picmesh_services.region_classifier.naming import Namer, softmax
from picmesh_services.region_classifier.plugin import DATA
from picmesh_services.region_classifier.prototypes import FILE, Prototypes, prompt
from picmesh_services.region_classifier.scene import Scene
from picmesh_services.region_classifier.vocabulary import Vocabulary
from picmesh_services.segmenter.plugin import SegmenterPlugin
from scripts.prompting import embed_prompts
from scripts.training import train_files

PICTURES_A_SET = 220
HEAD_START = 0.015  # of backdrops, in cosines
SHARPNESS = 100
PENALTY = 10


def scenes(data: Path) -> Iterator[Scene]:
    context = Context.bare("analyze")
    segmenter, embedder = SegmenterPlugin().load(context), EmbedderPlugin().load(context)
    for data_set in ("tags", "keywords"):
        for file in train_files(data, data_set)[:PICTURES_A_SET]:
            task = Task(preview=file.read_bytes(), with_details=True)
            task.needs["segmenter"].CopyFrom(segmenter.analyze(task))
            yield Scene({"segmenter": task.needs["segmenter"], "embedder": embedder.analyze(task)})


def main() -> None:
    options = arguments(__doc__).parse_args()
    built_in = {file.stem: Vocabulary.read(file) for file in DATA.glob("*.toml")}
    looks = sorted({look for v in built_in.values() for name in v.names for look in v.looks(name)})
    embedded = embed_prompts({look: [[prompt(look)]] for look in looks})
    texts = {look: vector for look, (vector,) in embedded.items()}
    bare = Prototypes(lambda _: [], SPACE, texts, habits={}, centre=np.zeros(WIDTH))

    pictures, everyday = list(scenes(options.data)), built_in["everyday"]
    vectors = np.vstack([scene.vectors for scene in pictures])
    scores = Namer(everyday, bare, SPACE).cosines(vectors) + HEAD_START * everyday.backdrop
    backdrops = [name for name in everyday.names if everyday.entries[name].backdrop]
    ridge = Ridge(PENALTY).fit(
        np.vstack([scene.appearance for scene in pictures]),
        softmax(SHARPNESS * scores)[:, everyday.backdrop],
    )
    habits = dict(zip(backdrops, np.column_stack([ridge.coef_, ridge.intercept_]), strict=True))
    FILE.write_bytes(replace(bare, habits=habits, centre=vectors.mean(axis=0)).dump())


if __name__ == "__main__":
    main()
