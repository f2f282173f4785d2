"""One picture's record, as users see it."""

import math
from typing import Any

from google.protobuf.struct_pb2 import Struct, Value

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
    numbers = {name: _whole(number) for name, number in output.numbers.items()}
    shown: dict[str, Any] = {**numbers, **tags, **_plain(output.facts), "version": stored.version}
    if output.HasField("vector"):
        shown["space"] = output.vector.space
    return dict(sorted(shown.items()))


def _plain(facts: Struct) -> dict[str, Any]:
    """Not `MessageToDict`, which would take most of an export's time."""
    return {name: _value(value) for name, value in sorted(facts.fields.items())}


def _value(value: Value) -> Any:
    match kind := value.WhichOneof("kind"):
        case "number_value":
            return _whole(value.number_value)
        case "list_value":
            return list(map(_value, value.list_value.values))
        case "struct_value":
            return _plain(value.struct_value)
    return None if kind in (None, "null_value") else getattr(value, str(kind))


def _whole(number: float) -> float | None:
    """Protobuf's numbers are all floats. 640 reads better than 640.0, and JSON has no NaN."""
    return int(number) if number.is_integer() else number if math.isfinite(number) else None
