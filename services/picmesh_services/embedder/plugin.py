"""The embedder's settings and description."""

from pydantic import Field

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, Description, Need, Space
from picmesh_services.embedder.model import REVISIONS, SPACE, WIDTH, Precision
from picmesh_services.embedder.thresholds import ALIKE


class EmbedderPlugin(Plugin):
    precision: Precision = Field(
        default="fast",
        description="`fast` uses 8-bit integers and merges tokens; `exact` is the published model.",
    )

    def describe(self) -> Description:
        return Description(
            name="embedder",
            version=f"{SPACE}/{self.precision}.{REVISIONS[self.precision]}",
            reads=[MATERIAL_PREVIEW],
            space=Space(name=SPACE, dimensions=WIDTH, alike=ALIKE),
            needs=[Need(service="segmenter", optional=True, details=True)],
            interprets=True,
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.embedder.service import Embedder

        return Embedder(self.precision, context)
