"""The region-classifier's settings and description."""

import hashlib
from pathlib import Path
from typing import Literal

from pydantic import Field as Setting
from pydantic import FilePath

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import Description, Field, Need

Method = Literal["vectors", "cases", "neural"]

DATA = Path(__file__).with_name("data")
# Raise it with any change to the algorithms or to data/prototypes.safetensors.
_REVISION = 5


class RegionClassifierPlugin(Plugin):
    method: Method = Setting(
        default="vectors",
        description="`vectors` needs no labels; `cases` and `neural` are Rowe and Frew's, and do.",
    )
    vocabulary: Literal["everyday", "paper25", "paper5"] | FilePath = Setting(
        default="everyday",
        description="The classes: one of the built-in lists, or the path of a TOML file.",
    )
    inputs: Literal["wide", "paper"] = Setting(
        default="wide",
        description="What `neural` learns from: the paper's 17 statistics, or surroundings too.",
    )

    @property
    def vocabulary_file(self) -> Path:
        given = self.vocabulary
        return given if isinstance(given, Path) else DATA / f"{given}.toml"

    def describe(self) -> Description:
        classes = hashlib.sha256(self.vocabulary_file.read_bytes()).hexdigest()[:8]
        needs = [
            Need(service="segmenter", details=True),
            Need(service="caption-parser", details=True, optional=True),
        ]
        if self.method == "vectors":
            needs.append(Need(service="embedder", details=True, optional=True))
        helps = {
            "has": "A thing in the picture, with any size, place or colour: sky, car@large@red",
            "focus": "The thing that the picture is of, written as for has:",
            "color": "A main colour of the picture; gray finds black-and-white pictures",
        }
        return Description(
            name="region-classifier",
            version=f"{self.method}.{_REVISION}+{classes}",
            needs=needs,
            fields=[
                Field(name=name, kind=Field.KIND_INTERPRETED, help=line)
                for name, line in helps.items()
            ],
            takes_parts=self.method == "vectors",
            measure="share of regions named rightly",
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.region_classifier.prototypes import Prototypes
        from picmesh_services.region_classifier.service import RegionClassifier
        from picmesh_services.region_classifier.vocabulary import Vocabulary

        vocabulary = Vocabulary.read(self.vocabulary_file)
        return RegionClassifier(self, vocabulary, Prototypes.shipped(context.embed_text))
