"""Plugs the segmentation into the service contract."""

import numpy as np

from picmesh.plugin import Service
from picmesh.regions import COLORS, overlaps, pack_labels
from picmesh.v1.service_pb2 import Output, Task
from picmesh_services.segmenter import clumping, colors, statistics, watershed
from picmesh_services.segmenter.plugin import Method
from picmesh_services.segmenter.reduction import reduce


class Segmenter(Service):
    def __init__(self, method: Method) -> None:
        self._segment = {"watershed": watershed.segment, "clumping": clumping.segment}[method]

    def analyze(self, task: Task) -> Output:
        pixels = reduce(task.preview)
        labels = self._segment(pixels)
        basic = statistics.basic(pixels, labels)
        derived = statistics.derived(basic, labels.shape)
        palettes = overlaps(labels, colors.color_names(pixels), (len(derived), len(COLORS)))

        segmentation = pack_labels(labels)
        segmentation.tone = colors.tone(pixels)
        for own, more, palette in zip(np.transpose(basic), derived, palettes, strict=True):
            segmentation.regions.add(
                basic=own.tolist(), derived=more.tolist(), colors=palette.tolist()
            )
        output = Output(details=segmentation.SerializeToString())
        output.facts["regions"] = len(derived)
        return output
