"""The annotator's settings and description."""

import hashlib
from typing import Annotated, Literal

from pydantic import BeforeValidator, FilePath
from pydantic import Field as Setting
from pydantic_settings import NoDecode

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, MATERIAL_TEXTS, Description, Field, Need

# Raise it with any change to the algorithms or to the files in data/.
_REVISION = 2

Source = Literal["tags", "visual", "colour"]
_Commas = BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)


class AnnotatorPlugin(Plugin):
    method: Literal["vector", "paper"] = Setting(
        default="vector",
        description="`vector` joins the embedder's vector with the picture's words; `paper` is the "
        "confabulation model, which must be taught.",
    )
    vocabulary: FilePath | None = Setting(
        default=None, description="A list of concepts, one a line, in place of the built-in one."
    )
    sources: Annotated[frozenset[Source], NoDecode, _Commas] = Setting(
        default=frozenset[Source](["tags", "visual", "colour"]),
        description="For `paper`: which of tags, visual and colour are joined.",
    )
    recurrent: bool = Setting(
        default=True, description="For `paper`: match strictly first, and then more loosely."
    )

    def describe(self) -> Description:
        version = [str(_REVISION), self.method, "+".join(sorted(self.sources))]
        if self.recurrent:
            version.append("recurrent")
        if self.vocabulary:
            version.append(hashlib.sha256(self.vocabulary.read_bytes()).hexdigest()[:12])
        by_paper = self.method == "paper"
        return Description(
            name="annotator",
            version="/".join(version),
            reads=[MATERIAL_TEXTS, MATERIAL_PREVIEW] if by_paper else [MATERIAL_TEXTS],
            needs=[] if by_paper else [Need(service="embedder", optional=True)],
            fields=[
                Field(
                    name="concept",
                    kind=Field.KIND_INTERPRETED,
                    help="What the picture shows, as any word, or as the ids of example pictures",
                ),
            ],
            measure="mean average precision",
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.annotator.service import Annotator

        return Annotator.untaught(self, context.embed_text)
