"""The decoder's description."""

from importlib.util import find_spec

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_ORIGINAL, Description, Field
from picmesh_services.decoder.formats import EXTRAS, FORMATS

_REVISION = 6


class DecoderPlugin(Plugin):
    def describe(self) -> Description:
        # Installing an extra changes the version, so the files that needed it are tried again.
        installed = [extra for extra, module in EXTRAS.items() if find_spec(module)]
        return Description(
            name="decoder",
            version="+".join([str(_REVISION), *installed]),
            reads=[MATERIAL_ORIGINAL],
            gives_preview=True,
            fields=[
                Field(name="width", kind=Field.KIND_NUMBER, help="Width in pixels, upright"),
                Field(name="height", kind=Field.KIND_NUMBER, help="Height in pixels, upright"),
                Field(name="side", kind=Field.KIND_NUMBER, help="The shorter side, in pixels"),
                Field(name="megapixels", kind=Field.KIND_NUMBER, help="Millions of pixels"),
                Field(name="depth", kind=Field.KIND_NUMBER, help="Colour depth in bits a pixel"),
                Field(
                    name="type",
                    kind=Field.KIND_TAG,
                    help="File format, judged by content",
                    values=FORMATS,
                    aliases={
                        alias: name for name, known in FORMATS.items() for alias in known.aliases
                    },
                ),
                Field(
                    name="orientation",
                    kind=Field.KIND_TAG,
                    help="Shape of the upright picture",
                    values=["landscape", "portrait", "square"],
                    aliases={"horizontal": "landscape", "vertical": "portrait"},
                ),
                Field(
                    name="flag",
                    kind=Field.KIND_TAG,
                    help="What is unusual about the file",
                    values=["animated", "multipage", "transparent", "truncated"],
                ),
            ],
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.decoder.service import Decoder

        return Decoder(turn=context.cache / "decoder.lock")
