"""From a preview to its faces, and from the names in a query to a boost."""

from collections.abc import Callable, Set

from picmesh.plugin import Service
from picmesh.v1.service_pb2 import Boost, Clause, Interpretation, Output, Range, Tag, Task
from picmesh_services.face_finder.company import people_named
from picmesh_services.face_finder.faces import portrait_scale

FACELESS_KINDS = frozenset({"logo", "flag", "chart", "diagram", "map"})
"""Of the photo-classifier's. A painting, a cartoon or a screenshot may well hold a face."""

COMPANY_BOOST = 0.03


class FaceFinder(Service):
    def __init__(
        self, detector: Callable[[bytes], list[list[float]]] | None, skipped_kinds: Set[str]
    ) -> None:
        """`detector` gives the boxes in a preview. A process that only answers queries has none."""
        self._detector, self._skipped_kinds = detector, skipped_kinds

    def analyze(self, task: Task) -> Output:
        assert self._detector
        kinds = {tag.value for tag in task.needs.get("photo-classifier", Output()).tags}
        if skipped := kinds & self._skipped_kinds:
            output = describe([])
            output.facts["skipped"] = min(skipped)
            return output
        return describe(self._detector(task.preview))

    def interpret(self, clause: Clause) -> Interpretation:
        people = people_named(clause.text)
        if people < 2:  # one name may as well be a rose, or a street
            return Interpretation()
        as_many = Range(field="faces", low=people, high=people)
        return Interpretation(boosts=[Boost(range=as_many, weight=COMPANY_BOOST)])


def describe(boxes: list[list[float]]) -> Output:
    """`boxes` are `[x, y, width, height]` fractions of the picture."""
    boxes = sorted((box for box in boxes if box[2] and box[3]), key=lambda box: -box[3])
    output = Output(numbers={"faces": len(boxes)})
    output.facts.update({"count": len(boxes), "boxes": boxes})
    if boxes:
        _, top, _, height = boxes[0]
        output.numbers["face"] = output.facts["largest"] = height
        if scale := portrait_scale(top, height):
            output.tags.append(Tag(field="portrait", value=scale))
            output.facts["portrait"] = scale
    return output
