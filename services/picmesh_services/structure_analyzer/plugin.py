"""The structure-analyzer's settings and description."""

from typing import Literal

from pydantic import Field as Setting

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, Description, Field, Need
from picmesh_services.structure_analyzer.levels import BROAD, LEVELS, STRICT

# Raise it with any change to the algorithms or to the files in data/.
_REVISION = 2


class StructureAnalyzerPlugin(Plugin):
    method: Literal["vector", "paper"] = Setting(
        default="vector",
        description="`vector` joins the geometry with the embedder's vector; `paper` with texture.",
    )
    texture: Literal["region", "picture"] = Setting(
        default="region",
        description="Where the paper's method reads the texture for `strict` and `broad`.",
    )

    def describe(self) -> Description:
        return Description(
            name="structure-analyzer",
            version=f"{_REVISION}/{self.method}/{self.texture}",
            reads=[MATERIAL_PREVIEW],
            needs=[Need(service="embedder", optional=True)] if self.method == "vector" else [],
            fields=[
                Field(
                    name="structure",
                    kind=Field.KIND_TAG,
                    help="How much is man-made: high, some or none. strict is surer than high, "
                    "and broad misses less",
                    values=[*LEVELS, STRICT, BROAD],
                )
            ],
            measure="accuracy",
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.structure_analyzer.service import StructureAnalyzer

        return StructureAnalyzer.shipped(self.method, self.texture)
