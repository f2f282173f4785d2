"""The photo-classifier's settings and description."""

from typing import Literal

from pydantic import Field as Setting

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import Description, Field, Need
from picmesh_services.photo_classifier.kinds import ALIASES, VALUES

# Raise it with any change to the algorithms or to the files in data/.
_REVISION = 2


class PhotoClassifierPlugin(Plugin):
    method: Literal["vector", "paper"] = Setting(
        default="vector",
        description="`vector` names the kind from the embedder's vector; `paper` tells photographs "
        "from graphics by their pixels alone.",
    )

    def describe(self) -> Description:
        needs = [Need(service="decoder", details=self.method == "paper")]
        if self.method == "vector":
            needs.append(Need(service="embedder", optional=True))
        return Description(
            name="photo-classifier",
            version=f"{_REVISION}/{self.method}",
            needs=needs,
            fields=[
                Field(
                    name="kind",
                    kind=Field.KIND_TAG,
                    help="Photograph, or which kind of graphic",
                    values=VALUES,
                    aliases=ALIASES,
                )
            ],
            measure="accuracy",
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.photo_classifier.service import PhotoClassifier

        return PhotoClassifier.shipped(self.method)
