"""One picture's record, as users see it."""

from typing import Any

from google.protobuf.json_format import MessageToDict

from picmesh_gateway.catalog import records, sources
from picmesh_gateway.catalog.records import Record, Stored
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.catalog.sources import Sources
from picmesh_gateway.library import Library
from picmesh_gateway.views import Image, Words, is_offline, summarise

_STATES = {Stage.DONE: "indexed", Stage.FAILED: "failed"}


def find_image(library: Library, id_or_prefix: str) -> Image:
    with library.catalog.read() as connection:
        return describe(records.find(connection, id_or_prefix), sources.load(connection))


def describe(record: Record, known_sources: Sources) -> Image:
    return Image(
        **summarise(record, known_sources, most=None),
        state=_STATES.get(record.stage, "pending"),
        size=record.size,
        offline=all(is_offline(o.location, known_sources) for o in record.occurrences),
        title=record.first("title"),
        keywords=record.values("keywords"),
        creator=record.first("creator"),
        date=record.first("date"),
        texts=[Words(field=t.field, value=t.value, source=t.source) for t in record.texts],
        analysis={name: _analysis(stored) for name, stored in record.results.items()},
        failures=record.failures,
    )


def _analysis(stored: Stored) -> dict[str, Any]:
    output = stored.output
    tags: dict[str, list[str]] = {}
    for tag in output.tags:
        if not tag.field.startswith("_"):
            tags.setdefault(tag.field, []).append(tag.value)
    shown = {**output.numbers, **tags, **MessageToDict(output.facts), "version": stored.version}
    if output.HasField("vector"):
        shown["space"] = output.vector.space
    return {name: _whole(shown[name]) for name in sorted(shown)}


def _whole(value: Any) -> Any:
    """Protobuf's numbers are all floats. 640 reads better than 640.0."""
    if isinstance(value, dict):
        return {name: _whole(value[name]) for name in sorted(value)}
    if isinstance(value, list):
        return list(map(_whole, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value
