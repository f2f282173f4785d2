"""The text-reader's settings and description."""

from importlib.util import find_spec
from typing import Literal

from pydantic import Field as Setting

from picmesh.errors import Unavailable, needs_extra
from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, Description, Field, Need

_REVISION = 1

# It is the slowest, so it goes last. It does not wait for the services that read captions, for then
# each edit of a caption would have the picture read again.
_AFTER = ("embedder", "photo-classifier", "face-finder")


class TextReaderPlugin(Plugin):
    where: Literal["likely", "everywhere"] = Setting(
        default="likely",
        description="`likely` reads a photograph only if a glance at it finds writing.",
    )

    def describe(self) -> Description:
        return Description(
            name="text-reader",
            version=f"{_REVISION}/{self.where}",
            reads=[MATERIAL_PREVIEW],
            needs=[Need(service=service, optional=True) for service in _AFTER],
            fields=[Field(name="text", kind=Field.KIND_TAG, help="Words written in the picture")],
            lacks=_lacks(),
        )

    def load(self, context: Context) -> Service:
        if lacks := _lacks():
            raise Unavailable(lacks)

        from picmesh_services.text_reader.reading import Reader
        from picmesh_services.text_reader.service import TextReader

        return TextReader(Reader(context.threads), reads_everything=self.where == "everywhere")


def _lacks() -> str:
    return "" if find_spec("rapidocr") else needs_extra("Reading the writing in pictures", "ocr")
