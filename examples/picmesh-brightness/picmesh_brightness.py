"""A whole plug-in. It adds the filters `brightness:>0.5` and `light:dark`."""

import io

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, Description, Field, Output, Tag, Task


class BrightnessPlugin(Plugin):
    dark_below: float = 0.25  # read from PICMESH_BRIGHTNESS_DARK_BELOW

    def describe(self) -> Description:
        return Description(
            name="brightness",
            version=f"1/{self.dark_below}",  # the setting changes outputs, so it is a part of this
            reads=[MATERIAL_PREVIEW],
            fields=[
                Field(name="brightness", kind=Field.KIND_NUMBER, help="From 0 (black) to 1"),
                Field(name="light", kind=Field.KIND_TAG, help="Exposure", values=["dark", "lit"]),
            ],
        )

    def load(self, context: Context) -> Service:
        return Brightness(self.dark_below)


class Brightness(Service):
    def __init__(self, dark_below: float) -> None:
        self._dark_below = dark_below

    def analyze(self, task: Task) -> Output:
        from PIL import Image, ImageStat  # here, because every command imports this module

        grey = Image.open(io.BytesIO(task.preview)).convert("L")
        brightness = round(ImageStat.Stat(grey).mean[0] / 255, 3)
        light = "dark" if brightness < self._dark_below else "lit"
        return Output(numbers={"brightness": brightness}, tags=[Tag(field="light", value=light)])
