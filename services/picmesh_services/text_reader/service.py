"""From a preview to the words that are written in it."""

from picmesh.plugin import Service
from picmesh.previews import open_preview
from picmesh.v1.service_pb2 import Output, Task, Text
from picmesh_services.text_reader.reading import Reader

WORDY_KINDS = frozenset({"logo", "chart", "diagram", "map", "screenshot", "document", "mixed"})
"""Of the photo-classifier's. Their writing may be too small for a glance, so they get none."""


class TextReader(Service):
    def __init__(self, reader: Reader, *, reads_everything: bool) -> None:
        self._reader, self._reads_everything = reader, reads_everything

    def analyze(self, task: Task) -> Output:
        with open_preview(task.preview) as preview:
            picture = preview.convert("RGB")
        kinds = {tag.value for tag in task.needs.get("photo-classifier", Output()).tags}
        is_read = (
            self._reads_everything or kinds & WORDY_KINDS or self._reader.sees_writing(picture)
        )
        lines = self._reader.lines(picture) if is_read else []
        output = Output()
        output.facts.update(
            {"lines": [line.text for line in lines], "boxes": [line.box for line in lines]}
        )
        if lines:
            # As one text, so that a phrase is found across the end of a line.
            written = "\n".join(line.text for line in lines)
            output.texts.append(Text(field="text", value=written, source="text-reader"))
        return output
