"""Having a service fit a model to its labels, and putting that model to work."""

from collections import defaultdict
from collections.abc import Mapping

from pydantic import BaseModel

from picmesh.errors import BadInput, TooLarge
from picmesh.limits import MAX_UPLOAD_BYTES
from picmesh.v1.service_pb2 import MATERIAL_TEXTS, Example, Fitted, Label, Lesson
from picmesh_gateway.catalog import labels, records, services
from picmesh_gateway.catalog.labels import FROM_KEYWORDS, FROM_PAGE, Labels
from picmesh_gateway.catalog.services import Known, Registry
from picmesh_gateway.combiner.on_demand import vector_giver
from picmesh_gateway.combiner.planning import make_subject, order_steps, texts_for
from picmesh_gateway.library import Library
from picmesh_gateway.transport.interface import Caller


class Taught(BaseModel):
    service: str
    examples: int
    measure: str
    held_out: int
    before: float | None
    """Untaught, on the examples that were held out."""
    after: float | None
    model: str


def pupils(registry: Registry) -> dict[str, Known]:
    """The services that can be taught now."""
    return {
        name: each for name, each in registry.items() if each.active and each.description.measure
    }


def teachable(registry: Registry, name: str) -> Known:
    if name not in (choices := pupils(registry)):
        listed = ", ".join(choices) or "none"
        raise BadInput(f"{name} cannot be taught. In this library, these can: {listed}.")
    return choices[name]


def teach(library: Library, caller: Caller, name: str, new: Mapping[str, Labels]) -> Taught:
    """Fit to all of the service's labels, with those of each origin in `new` replaced.

    Nothing is kept unless the fit succeeds, so a wrong table leaves no trace.
    """
    with library.catalog.read() as connection:
        registry = services.load(connection)
        service = teachable(registry, name)
        by_origin = labels.load(connection, name) | dict(new)
    lesson = _lesson(library, registry, service, by_origin)
    fitted: Fitted = caller.call(service, "fit", lesson)
    with library.catalog.write() as connection:
        # As the writer, or the sweeper could take it for an earlier model of the same content.
        blob = library.blobs.put("models", fitted.model)
        for origin, given in new.items():
            labels.drop(connection, name, origin)
            labels.save(connection, name, origin, given)
        labels.set_model(connection, name, blob)
    return Taught(
        service=name,
        examples=len(lesson.examples),
        measure=service.description.measure,
        held_out=fitted.held_out,
        before=fitted.before if fitted.HasField("before") else None,
        after=fitted.after if fitted.HasField("after") else None,
        model=blob.rpartition("/")[2],
    )


def forget(library: Library, name: str) -> None:
    """Drop the service's labels and model, so that it works as it was shipped."""
    with library.catalog.write() as connection:
        teachable(services.load(connection), name)
        labels.drop(connection, name)
        labels.set_model(connection, name, None)


def correct(library: Library, name: str, image_id: str, label: Label) -> None:
    """Keep one label for the next `teach`, in place of an earlier one for the same spot."""
    with library.catalog.write() as connection:
        teachable(services.load(connection), name)
        image_id = records.find(connection, image_id, services=()).id
        earlier = labels.corrections(connection, name, image_id)
        kept = [other for other in earlier if other.box != label.box]
        labels.save(
            connection, name, FROM_PAGE, {image_id: [*kept, label] if label.names else kept}
        )


def _lesson(
    library: Library, registry: Registry, service: Known, by_origin: Mapping[str, Labels]
) -> Lesson:
    description = service.description
    step = next(step for step in order_steps(registry) if step.name == description.name)
    giver = vector_giver(registry)
    space = giver.description.space.name if giver else ""
    labels_of = _merged(by_origin)
    lesson, size = Lesson(), 0
    with library.catalog.read() as connection:
        for record in records.stream(connection, sorted(labels_of)):
            if not (record.searchable and description.name in record.results):
                continue
            example = Example(
                subject=make_subject(description, record, space), labels=labels_of[record.id]
            )
            if MATERIAL_TEXTS in step.reads:
                is_answer = record.id in by_origin.get(FROM_KEYWORDS, {})
                texts = texts_for(step, record)
                example.texts.extend(t for t in texts if not (is_answer and t.field == "keywords"))
            if (size := size + example.ByteSize()) > MAX_UPLOAD_BYTES:
                raise TooLarge(
                    f"The examples are over the limit of {MAX_UPLOAD_BYTES // 10**6} MB, which "
                    f"{len(lesson.examples):,} of them fill. Teach from a table with fewer."
                )
            lesson.examples.append(example)
    if not lesson.examples:
        raise BadInput(f"There are no labels for any picture that the {description.name} has seen.")
    return lesson


def _merged(by_origin: Mapping[str, Labels]) -> dict[str, list[Label]]:
    """Labels add up, but a correction made in the page overrules the others for its spot."""
    merged: dict[str, list[Label]] = defaultdict(list)
    for origin, given in by_origin.items():
        corrections = {} if origin == FROM_PAGE else by_origin.get(FROM_PAGE, {})
        for image_id, each in given.items():
            spots = [correction.box for correction in corrections.get(image_id, ())]
            merged[image_id] += [label for label in each if label.mask or label.box not in spots]
    return {image_id: each for image_id, each in merged.items() if each}
