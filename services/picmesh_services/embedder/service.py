"""Plugs the encoders into the service contract."""

from picmesh.inference import CPU
from picmesh.plugin import Context, Service
from picmesh.previews import open_preview
from picmesh.regions import pack_vectors, unpack_labels
from picmesh.v1.regions_pb2 import Segmentation
from picmesh.v1.service_pb2 import Clause, Interpretation, Output, Task
from picmesh.vectors import pack
from picmesh_services.embedder.encoders import ImageEncoder, TextEncoder, prepare
from picmesh_services.embedder.model import SPACE, Precision
from picmesh_services.embedder.names import NameFinder
from picmesh_services.embedder.runtime import best_provider
from picmesh_services.embedder.thresholds import good


class Embedder(Service):
    def __init__(self, precision: Precision, context: Context) -> None:
        provider = best_provider()
        # The short cuts of `fast` are made for a CPU. A GPU has no kernels for their integer
        # operators, and no need of them.
        folder = prepare(precision if provider == CPU else "exact", context)
        if "analyze" in context.calls:
            self._image = ImageEncoder(folder, context.threads, provider)
        if "interpret" in context.calls:
            self._text = TextEncoder(folder, context.threads, provider)
            self._names = NameFinder(self._text.vocabulary)

    def analyze(self, task: Task) -> Output:
        with open_preview(task.preview) as preview:
            preview.load()
        if not (task.with_details and "segmenter" in task.needs):
            return Output(vector=pack(self._image(preview), SPACE))
        labels = unpack_labels(Segmentation.FromString(task.needs["segmenter"].details))
        vector, of_regions = self._image.with_regions(preview, labels)
        details = pack_vectors(of_regions, SPACE).SerializeToString()
        return Output(vector=pack(vector, SPACE), details=details)

    def interpret(self, clause: Clause) -> Interpretation:
        return Interpretation(
            vector=pack(self._text(clause.text), SPACE),
            good=good(clause.text),
            names=self._names(clause.text),
        )
