"""The caption-parser's settings and description."""

from typing import Annotated

from pydantic import Field

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_TEXTS, Description

_REVISION = 1

# As in WebSeer, alternate text counts three times as much as the page's title. Unlike there, a file
# name goes after the caption: today most are made by a camera or a publishing system.
FIELD_WEIGHTS = {
    "caption": 1.0,
    "alt": 0.9,
    "file_name": 0.8,
    "link_text": 0.6,
    "heading": 0.45,
    "page_title": 0.3,
    "place": 0.7,
    "creator": 0.5,
    "rights": 0.3,
}


class CaptionParserPlugin(Plugin):
    weights: dict[str, Annotated[float, Field(ge=0, le=2)]] = Field(
        default={},
        description='How much the words of a field count, as JSON: `{"heading": 0.8}`.',
    )

    def describe(self) -> Description:
        changed = (f"{field}={weight:g}" for field, weight in sorted(self.weights.items()))
        return Description(
            name="caption-parser",
            version=",".join([str(_REVISION), *changed]),
            reads=[MATERIAL_TEXTS],
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.caption_parser.service import CaptionParser

        return CaptionParser(FIELD_WEIGHTS | self.weights)
