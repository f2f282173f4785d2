"""A plug-in that the page has never heard of. All it sees in a picture is its mean colour.

It gives every shape of fact that the page draws, takes marks and parts, and can be taught, so the
page's tests need no model, and their right answers are plain.
"""

import io

import numpy as np
from PIL import Image

from picmesh import models
from picmesh.plugin import Plugin, Service
from picmesh.v1.service_pb2 import (
    MATERIAL_PREVIEW,
    Description,
    Field,
    Interpretation,
    Output,
    Rescoring,
    Space,
    Tag,
)
from picmesh.vectors import pack, unpack

HUES = ["red", "green", "blue"]
MARKUP = """<img src=x onerror="window.pwned=1"><script>window.pwned=1</script>"'&amp;{{ 7*7 }}"""
FACTS = {
    "objects": [
        {
            "name": "roof",
            "area": 0.125,
            "box": [0.1, 0.2, 0.5, 0.25],
            "place": "top",
            "color": "red",
            "focus": True,
            "outline": [[0.1, 0.2], [0.6, 0.2], [0.6, 0.45]],
        },
        {"name": MARKUP, "box": [0, 0.5, 1, 0.5]},
    ],
    "boxes": [[0.5, 0.25, 0.25, 0.5]],
    "lines": [[0, 0, 1, 1], [0, 1, 1, 0]],
    "region": [[[0, 0], [1, 0], [1, 1]]],
    "concepts": [{"name": "plain", "score": 0.6}, {"name": "flat colour", "score": 0.9}],
    "odd_fact": {"nested": [1.5, MARKUP]},
}


class Palette(Plugin):
    def describe(self):
        return Description(
            name="palette",
            version="1",
            reads=[MATERIAL_PREVIEW],
            space=Space(name="rgb", dimensions=3, alike=0.95),
            fields=[
                Field(name="hue", kind=Field.KIND_TAG, help="The strongest channel", values=HUES),
                Field(name="faces", kind=Field.KIND_NUMBER, help="Always one"),
            ],
            takes_marks=True,
            takes_parts=True,
            measure="accuracy",
        )

    def load(self, context):
        return _Painter("roof")


class _Painter(Service):
    def __init__(self, first_name):
        self._first_name = first_name

    def analyze(self, task):
        mean = np.asarray(Image.open(io.BytesIO(task.preview)).convert("RGB")).mean(axis=(0, 1))
        hue = Tag(field="hue", value=HUES[mean.argmax()])
        output = Output(vector=pack(mean + 1, "rgb"), tags=[hue], numbers={"faces": 1})
        first, second = FACTS["objects"]
        output.facts.update(FACTS | {"objects": [first | {"name": self._first_name}, second]})
        return output

    def interpret(self, clause):
        return Interpretation(vector=pack(_aim(clause), "rgb"), rescoring=Rescoring(depth=200))

    def rescore(self, shortlist):
        aim = unpack(pack(_aim(shortlist.clause), "rgb"))
        return [(1 + unpack(each.vector) @ aim) / 2.01 for each in shortlist.candidates]

    def fit(self, examples):
        return models.dump({}, name=examples[0].labels[0].names[0])

    def taught(self, model):
        return _Painter(models.load(model)[1]["name"])

    def score(self, examples):
        return None


def _aim(clause):
    wanted = sum(unpack(each.vector) for each in (*clause.relevant, *clause.examples))
    return wanted - 0.5 * sum(unpack(each.vector) for each in clause.irrelevant)
