"""The face-finder's settings and description."""

from functools import partial
from typing import Literal

from pydantic import Field as Setting

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, Description, Field, Need

_REVISION = 1


class FaceFinderPlugin(Plugin):
    method: Literal["yunet", "classic"] = Setting(
        default="yunet",
        description="`yunet` is a small network; `classic` is the paper's, and needs no download.",
    )

    def describe(self) -> Description:
        return Description(
            name="face-finder",
            version=f"{_REVISION}/{self.method}",
            reads=[MATERIAL_PREVIEW],
            needs=[Need(service="photo-classifier", optional=True)],
            fields=[
                Field(name="faces", kind=Field.KIND_NUMBER, help="How many faces"),
                Field(
                    name="face",
                    kind=Field.KIND_NUMBER,
                    help="Height of the largest face, as a share of the picture's",
                ),
                Field(
                    name="portrait",
                    kind=Field.KIND_TAG,
                    help="How closely the largest face's owner is framed",
                    values=["close-up", "half-body", "full-body"],
                    aliases={"closeup": "close-up", "half": "half-body", "full": "full-body"},
                ),
            ],
            interprets=True,
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.face_finder.service import FACELESS_KINDS, FaceFinder

        if "analyze" not in context.calls:
            return FaceFinder(None, FACELESS_KINDS)

        from picmesh_services.face_finder.pixels import find_boxes

        if self.method == "classic":
            from picmesh_services.face_finder.classic import ClassicDetector

            # WebSeer searches photographs only.
            return FaceFinder(partial(find_boxes, ClassicDetector()), {"graphic"})

        from picmesh_services.face_finder.network import open_network
        from picmesh_services.face_finder.yunet import find_faces

        detector = partial(find_faces, open_network(context))
        return FaceFinder(partial(find_boxes, detector), FACELESS_KINDS)
