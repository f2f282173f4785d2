"""Running services at once, on behalf of a request. Nothing is stored."""

import hashlib

from picmesh.errors import BadInput, Unavailable
from picmesh.v1.service_pb2 import (
    MATERIAL_ORIGINAL,
    MATERIAL_PREVIEW,
    Failure,
    Output,
    Result,
    Task,
    Vector,
)
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.services import Known, Registry
from picmesh_gateway.combiner.outputs import to_store
from picmesh_gateway.combiner.planning import make_task, order_steps, preview_giver
from picmesh_gateway.transport.interface import Caller

RENDITION_SIDE = 2560


def vector_giver(registry: Registry) -> Known | None:
    """The service whose vectors rank the search. One that is off yields to its replacement."""
    givers = [known for known in registry.values() if known.description.HasField("space")]
    return max(givers, key=lambda known: known.active, default=None)


def embed_example(caller: Caller, registry: Registry, content: bytes) -> Vector:
    """The vector of a picture that need not be in the library."""
    goal = vector_giver(registry)
    if goal is None:
        raise Unavailable("Searching by example needs a service that gives vectors.")
    steps = order_steps(registry)
    required = {goal.description.name}
    for step in reversed(steps):
        if step.name in required:
            required |= step.required

    file_id = hashlib.sha256(content).hexdigest()
    record = Record(file_id, file_id)
    preview, vector = b"", Vector()
    for step in (step for step in steps if step.name in required):
        task = make_task(step, record)
        if MATERIAL_ORIGINAL in step.reads:
            task.original.content = content
        if MATERIAL_PREVIEW in step.reads:
            task.preview = preview
        output = _output(caller, registry[step.name], task)
        record.results[step.name] = to_store(task.key, step.description, output)
        preview, vector = output.picture.preview or preview, output.vector
    return vector


def render(caller: Caller, registry: Registry, record: Record) -> bytes:
    """A large JPEG of the picture, for formats that browsers cannot show."""
    giver = preview_giver(registry)
    step = next(step for step in order_steps(registry) if step.name == giver)
    task = make_task(step, record)
    task.preview_side = RENDITION_SIDE
    return _output(caller, registry[step.name], task).picture.preview


def _output(caller: Caller, service: Known, task: Task) -> Output:
    try:
        result: Result = caller.call(service, "analyze", task)
    except Unavailable as error:
        raise Unavailable(f"{task.service} is not answering: {error}") from error
    if not result.HasField("failure"):
        return result.output
    if result.failure.kind == Failure.KIND_PERMANENT:
        raise BadInput(f"The picture cannot be used: {result.failure.cause}")
    raise Unavailable(f"{task.service}: {result.failure.cause}")
