"""Records made up for the index, without pictures or a catalog."""

import hashlib

from picmesh.v1.service_pb2 import Output, Tag, Text
from picmesh.vectors import pack
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.records import Record, Stored


def id_of(number):
    return hashlib.sha256(str(number).encode()).hexdigest()


def record(number, vector=None, tags=(), numbers=None, **texts):
    output = Output(tags=[Tag(field="color", value=value) for value in tags], numbers=numbers)
    if vector is not None:
        output.vector.CopyFrom(pack(vector, "space"))
    return Record(
        id_of(number),
        id_of(number),
        preview="preview",
        occurrences=[Occurrence(f"upload:{number:05}")],
        table_texts=[Text(field=field, value=value) for field, value in texts.items() if value],
        results={"service": Stored("", "", "", output)},
    )
