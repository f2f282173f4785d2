"""From an original to the decoder's output."""

import io
import os

from PIL import Image, ImageOps

from picmesh.errors import BadInput
from picmesh.plugin import Service
from picmesh.v1.service_pb2 import Output, Picture, Tag, Task
from picmesh_services.decoder.formats import FORMATS


class Decoder(Service):
    def analyze(self, task: Task) -> Output:
        side = task.preview_side or 640
        try:
            with Image.open(os.fsdecode(task.original.path)) as image:
                known = FORMATS[(image.format or "").lower().replace("mpo", "jpeg")]
                width, height = image.size
                if image.getexif().get(274, 1) > 4:
                    width, height = height, width
                image.thumbnail((side, side), reducing_gap=1)
                upright = ImageOps.exif_transpose(image).convert("RGB")
        except (OSError, KeyError, SyntaxError, ValueError) as error:
            raise BadInput("not a picture, or damaged") from error
        upright.info.clear()
        upright.save(preview := io.BytesIO(), "JPEG", quality=85)
        return Output(
            picture=Picture(
                width=width,
                height=height,
                media_type=known.media_type,
                parts=1,
                preview=preview.getvalue(),
            ),
            numbers={"width": width, "height": height, "megapixels": width * height / 1e6},
            tags=[Tag(field="type", value=known.name)],
        )
