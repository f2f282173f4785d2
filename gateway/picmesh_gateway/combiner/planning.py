"""What work an image needs. A pure function of the services' descriptions and its record."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from picmesh.v1.service_pb2 import (
    MATERIAL_ORIGINAL,
    MATERIAL_PREVIEW,
    MATERIAL_TEXTS,
    Description,
    Original,
    Output,
    Subject,
    Task,
    Text,
)
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.services import Registry


@dataclass(frozen=True)
class Step:
    description: Description
    active: bool
    after: dict[str, bool]
    """The services whose results it awaits, and whether it can do without each."""
    model: str
    """The blob that it was taught, if any."""
    with_details: bool
    """Whether some other service needs the details of its output."""

    # Cached, because every plan asks for them, and protobuf makes a new object at each access.

    @cached_property
    def name(self) -> str:
        return self.description.name

    @cached_property
    def needs(self) -> list[str]:
        return [need.service for need in self.description.needs]

    @cached_property
    def required(self) -> frozenset[str]:
        return frozenset(name for name, optional in self.after.items() if not optional)

    @cached_property
    def reads(self) -> frozenset[int]:
        return frozenset(self.description.reads)

    @cached_property
    def edition(self) -> tuple[str, ...]:
        """All that its results depend on, besides their inputs."""
        return self.name, self.description.version, self.model, str(self.with_details)


def preview_giver(registry: Registry) -> str | None:
    givers = [name for name, known in registry.items() if known.description.gives_preview]
    return max(givers, key=lambda name: registry[name].active, default=None)


def order_steps(registry: Registry) -> list[Step]:
    """Every service after those it needs. Services that need each other can never run."""
    giver = preview_giver(registry)
    steps = {}
    needs = (
        need for known in registry.values() if known.active for need in known.description.needs
    )
    detailed = {need.service for need in needs if need.details}
    for name, known in registry.items():
        if known.description.crawls:
            continue
        after = {need.service: need.optional for need in known.description.needs}
        if name != giver:
            # Even a service that reads only words has nothing to say of a file that is no picture.
            after[giver or "a preview"] = False  # without a giver, this need is never met
        steps[name] = Step(known.description, known.active, after, known.model, name in detailed)
    while True:
        try:
            order = list(TopologicalSorter({n: s.after for n, s in steps.items()}).static_order())
        except CycleError as cycle:
            steps = {name: step for name, step in steps.items() if name not in cycle.args[1]}
        else:
            return [steps[name] for name in order if name in steps]


def plan(steps: Iterable[Step], record: Record) -> dict[str, str]:
    """The key of each task that `record` has the inputs for and lacks the result of.

    A task that has failed for good is listed too, so that its failure is remembered. Nothing waits
    for it, nor for a service that is off: their older results, if any, stand in.
    """
    wanted: dict[str, str] = {}
    awaited: set[str] = set()
    for step in steps:
        if not step.active:
            continue
        if not awaited.isdisjoint(step.after):
            awaited.add(step.name)
            continue
        if not step.required <= record.results.keys():
            continue
        key = task_key(step, record)
        if (stored := record.results.get(step.name)) and stored.key == key:
            continue
        wanted[step.name] = key
        owed = record.tasks.get(step.name)
        if not (owed and owed.failed and owed.key == key):
            awaited.add(step.name)
    return wanted


def task_key(step: Step, record: Record) -> str:
    """A hash of the service's version and of exactly what it would be given.

    Inputs count by their content. So a new decoder that makes the same preview reruns nothing else.
    """
    inputs = [*step.edition, record.id]
    if gets_preview(step, record):
        inputs.append(record.preview or "")
    if MATERIAL_TEXTS in step.reads:
        inputs += (part for t in texts_for(step, record) for part in (t.field, t.value, t.source))
    for need in step.needs:
        if stored := record.results.get(need):
            inputs += need, stored.digest
    return hashlib.sha256("\0".join(inputs).encode()).hexdigest()[:32]


def gets_preview(step: Step, record: Record) -> bool:
    """A service that must do without an optional need can then fall back on the pixels."""
    return MATERIAL_PREVIEW in step.reads or any(need not in record.results for need in step.needs)


def make_task(step: Step, record: Record) -> Task:
    """The task, but for the preview, which is in the blob store."""
    description = step.description
    task = Task(
        service=step.name,
        version=description.version,
        image_id=record.id,
        key=task_key(step, record),
        needs=needed_outputs(description, record),
        with_details=step.with_details,
        model=step.model,
    )
    if MATERIAL_ORIGINAL in step.reads:
        task.original.CopyFrom(original_of(record))
    if MATERIAL_TEXTS in step.reads:
        task.texts.extend(texts_for(step, record))
    return task


def needed_outputs(description: Description, record: Record) -> dict[str, Output]:
    outputs = {}
    for need in (need for need in description.needs if need.service in record.results):
        output = outputs[need.service] = Output()
        output.CopyFrom(record.results[need.service].output)
        if not need.details:
            output.ClearField("details")
    return outputs


def make_subject(description: Description, record: Record, space: str) -> Subject:
    """The picture as that service is shown it in a clause or a lesson."""
    outputs = needed_outputs(description, record)
    if own := record.results.get(description.name):
        outputs[description.name] = own.output
    subject = Subject(id=record.id, outputs=outputs)
    if vector := record.vector(space):
        subject.vector.CopyFrom(vector)
    return subject


def original_of(record: Record) -> Original:
    # A logo may be in thousands of folders. A few places, as far apart as may be, are enough.
    places = sorted({o.original for o in record.occurrences if o.original})
    uris = places if len(places) <= 16 else places[:: len(places) // 8]
    return Original(uris=uris, sha256=record.file_id, part=record.part)


def texts_for(step: Step, record: Record) -> list[Text]:
    return record.texts_with(sorted(step.after))
