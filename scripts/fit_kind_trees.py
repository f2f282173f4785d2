"""Makes the tables and trees of the photo-classifier's `paper` method.

    python -m scripts.fit_kind_trees DATA

The `train` split of `kinds` has few GIFs and PNGs, so each of its pictures is also saved in the
other formats, and some in grey. Photographs from the `train` split of `tags`, and made-up
documents, stand for larger pictures.
"""

import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from benchmarks import made_kinds
from benchmarks.harness import arguments
from picmesh.plugin import Context
from picmesh.v1.service_pb2 import Original, Task
from picmesh_services.decoder.plugin import DecoderPlugin
from picmesh_services.photo_classifier import webseer
from picmesh_services.photo_classifier.measures import Census
from picmesh_services.photo_classifier.service import DATA, census_of
from scripts.training import train_files, train_split

_LARGER_PHOTOS = 60


def variants(file: Path, also_grey: bool, scratch: Path) -> Iterator[Path]:
    yield file
    picture = Image.open(file).convert("RGB")
    for version in [picture, picture.convert("L")] if also_grey else [picture]:
        for suffix in (".gif", ".png", ".jpg"):
            if version is not picture or suffix != file.suffix:
                version.save(copy := scratch / f"copy{suffix}", quality=85, compress_level=1)
                yield copy


def censuses(pictures: dict[Path, bool]) -> Iterator[tuple[Path, str, Census]]:
    """Of each picture's variants, as the product would take them."""
    with tempfile.TemporaryDirectory() as scratch:
        decoder = DecoderPlugin().load(Context.bare("analyze"))
        for number, file in enumerate(pictures):
            for variant in variants(file, number % 5 == 0, Path(scratch)):
                task = Task(original=Original(path=os.fsencode(variant)), with_details=True)
                yield file, *census_of(decoder.analyze(task), b"")


def training_pictures(data: Path, work: Path) -> dict[Path, bool]:
    """Whether each is a photograph."""
    pictures = {file: row["kind"] == "photo" for file, row in train_split(data, "kinds").items()}
    larger = train_files(data, "tags")[:_LARGER_PHOTOS]
    documents = sorted(made_kinds.make(data, "train", work).glob("document-?.jpg"))
    return pictures | dict.fromkeys(larger, True) | dict.fromkeys(documents, False)


def main() -> None:
    options = arguments(__doc__).parse_args()
    pictures = training_pictures(options.data, options.work)
    lessons = defaultdict(list)
    for file, family, census in censuses(pictures):
        lessons[family].append((census, pictures[file]))
    judges = {family: webseer.train(*zip(*pairs, strict=True)) for family, pairs in lessons.items()}
    (DATA / "paper.safetensors").write_bytes(webseer.dump(judges))


if __name__ == "__main__":
    main()
