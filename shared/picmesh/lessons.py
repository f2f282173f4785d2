"""Reads a lesson for a service whose classes are fixed."""

from collections.abc import Iterable, Mapping

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Example, Subject


def labelled(
    examples: Iterable[Example], meanings: Mapping[str, set[str]]
) -> list[tuple[Subject, set[str]]]:
    """Each picture, with the classes that all of its labels allow. `meanings` is by label.

    Other labels are passed over, since a library's keywords are mostly about something else. So
    is a picture whose labels contradict each other.
    """
    lesson = []
    for example in examples:
        names = (name.strip().casefold() for label in example.labels for name in label.names)
        allowed = [meanings[name] for name in names if name in meanings]
        if allowed and (classes := set.intersection(*allowed)):
            lesson.append((example.subject, classes))
    if not lesson:
        raise BadInput(f"No picture has one of these labels: {', '.join(meanings)}.")
    return lesson
