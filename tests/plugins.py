"""Services for tests. What they do with a picture depends on its width."""

import ctypes
import time

from picmesh.errors import BadInput, Unavailable
from picmesh.plugin import Plugin, Service
from picmesh.v1.service_pb2 import (
    MATERIAL_TEXTS,
    Description,
    Field,
    Need,
    Output,
    Space,
    Tag,
)
from picmesh.vectors import pack

CRASHES, HANGS, REFUSED, NOT_A_NUMBER = 101, 102, 103, 104


class Function(Service):
    def __init__(self, function):
        self._function = function

    def analyze(self, task):
        return self._function(task)


class Troublemaker(Plugin):
    def describe(self):
        fields = [Field(name="luck", kind=Field.KIND_NUMBER)]
        return Description(
            name="troublemaker", version="1", needs=[Need(service="decoder")], fields=fields
        )

    def load(self, context):
        return Function(self._misbehave)

    def _misbehave(self, task):
        width = task.needs["decoder"].picture.width
        if width == CRASHES:
            ctypes.string_at(0)
        elif width == HANGS:
            time.sleep(3600)
        elif width == REFUSED:
            raise BadInput("not for me")
        return Output(numbers={"luck": float("nan") if width == NOT_A_NUMBER else width})


class Counter(Plugin):
    """Counts the words of a picture's texts."""

    version: str = "1"
    missing_model: bool = False

    def describe(self):
        fields = [Field(name="wordy", kind=Field.KIND_TAG, values=["yes", "no"])]
        return Description(
            name="counter", version=self.version, reads=[MATERIAL_TEXTS], fields=fields
        )

    def load(self, context):
        if self.missing_model:
            raise Unavailable("put the model in its folder")
        return Function(self._count)

    def _count(self, task):
        words = sum(len(text.value.split()) for text in task.texts)
        return Output(tags=[Tag(field="wordy", value="yes" if words > 2 else "no")])


class Ruler(Plugin):
    """Gives vectors that tell only a picture's shape."""

    space: str = "first"
    dimensions: int = 2

    def describe(self):
        space = Space(name=self.space, dimensions=self.dimensions, alike=0.99)
        return Description(
            name="ruler", version=self.space, needs=[Need(service="decoder")], space=space
        )

    def load(self, context):
        return Function(self._measure)

    def _measure(self, task):
        picture = task.needs["decoder"].picture
        if self.space != "first" and picture.width == REFUSED:
            raise BadInput("not for me")
        values = [picture.width, picture.height, 0][: self.dimensions]
        return Output(vector=pack(values, self.space))
