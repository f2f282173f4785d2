"""The segmenter's settings and description."""

from typing import Literal

from pydantic import Field

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, Description

Method = Literal["watershed", "clumping"]

_REVISION = 1


class SegmenterPlugin(Plugin):
    method: Method = Field(
        default="watershed",
        description="`watershed` merges small basins; `clumping` is Rowe and Frew's, and slower.",
    )

    def describe(self) -> Description:
        return Description(
            name="segmenter", version=f"{self.method}.{_REVISION}", reads=[MATERIAL_PREVIEW]
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.segmenter.service import Segmenter

        return Segmenter(self.method)
