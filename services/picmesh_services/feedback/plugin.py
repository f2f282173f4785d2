"""The feedback service's settings and description."""

from typing import Literal

from pydantic import Field as Setting

from picmesh.plugin import Context, Plugin, Service
from picmesh.v1.service_pb2 import MATERIAL_PREVIEW, Description, Field, Need

# Raise it with any change to the histograms or the categories.
_REVISION = 1


class FeedbackPlugin(Plugin):
    method: Literal["vector", "paper"] = Setting(
        default="vector",
        description="`vector` learns on vectors and colours; `paper` on edge histograms.",
    )
    partition: Literal["soft", "hard", "none"] = Setting(
        default="soft",
        description="For `paper`: whether the query's category favours, confines or is ignored.",
    )
    weighting: Literal["squared", "inverse"] = Setting(
        default="inverse",
        description="For `paper`: weigh a feature by its index `squared`, or by the `inverse`.",
    )

    def describe(self) -> Description:
        return Description(
            name="feedback",
            version=f"{_REVISION}/{self.method}",  # the other settings only affect queries
            reads=[MATERIAL_PREVIEW],
            needs=[] if self.method == "paper" else [Need(service="embedder", optional=True)],
            fields=[
                Field(name="category", kind=Field.KIND_TAG, help="One of your taught categories")
            ],
            takes_marks=True,
            measure="accuracy",
        )

    def load(self, context: Context) -> Service:
        from picmesh_services.feedback.service import Feedback

        return Feedback(self)
