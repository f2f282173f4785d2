"""Services for tests. What they do with a picture depends on its width."""

import ctypes
import time
from collections import defaultdict

import numpy as np

from picmesh import models
from picmesh.errors import BadInput, Unavailable
from picmesh.plugin import Plugin, Service
from picmesh.v1.service_pb2 import (
    MATERIAL_TEXTS,
    Description,
    Field,
    Interpretation,
    Need,
    Output,
    Rescoring,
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


class Pupil(Plugin):
    """Learns each label's mean width. `shape:near-N` asks for widths within 2 of N."""

    def describe(self):
        return Description(
            name="pupil",
            version="1",
            needs=[Need(service="decoder")],
            fields=[Field(name="shape", kind=Field.KIND_INTERPRETED)],
            measure="accuracy",
        )

    def load(self, context):
        return NearestMean({})


class NearestMean(Service):
    def __init__(self, means):
        self._means = means

    def analyze(self, task):
        name = self._name(task.needs["decoder"].picture.width)
        return Output(tags=[Tag(field="shape", value=name)] if name else [])

    def fit(self, examples):
        widths = defaultdict(list)
        for example in examples:
            widths[example.labels[0].names[0]].append(_width(example.subject))
        if len(widths) < 2:
            raise BadInput("it needs two labels")
        return models.dump(
            {"means": np.array(list(map(np.mean, widths.values())))}, names=list(widths)
        )

    def taught(self, model):
        arrays, about = models.load(model)
        return NearestMean(dict(zip(about["names"], arrays["means"], strict=True)))

    def score(self, examples):
        right = [self._name(_width(each.subject)) == each.labels[0].names[0] for each in examples]
        return np.mean(right) if self._means else None

    def interpret(self, clause):
        if not (value := clause.values[0]).startswith("near-"):
            return Interpretation(tags=[Tag(field="shape", value=value)])
        if not value[5:].isdigit():
            raise BadInput("give a width")
        return Interpretation(rescoring=Rescoring(depth=100, outputs=["decoder"]))

    def rescore(self, shortlist):
        wanted = int(shortlist.clause.values[0][5:])
        return [1 - abs(_width(each) - wanted) / 2.5 for each in shortlist.candidates]

    def _name(self, width):
        return min(self._means, key=lambda name: abs(self._means[name] - width), default=None)


def _width(subject):
    return subject.outputs["decoder"].picture.width
