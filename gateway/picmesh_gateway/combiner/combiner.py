"""The combiner's loop. It names no service, and does not know which transport it is on."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection

from picmesh.errors import Unavailable
from picmesh.host import failed
from picmesh.v1.service_pb2 import Failure, Result, Task
from picmesh_gateway.catalog import images, outbox, records, services, work
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.catalog.services import Registry
from picmesh_gateway.combiner.outputs import fault_in, to_store
from picmesh_gateway.combiner.planning import (
    Step,
    gets_preview,
    make_task,
    order_steps,
    plan,
    preview_giver,
)
from picmesh_gateway.library import Library
from picmesh_gateway.transport.interface import Queue

log = logging.getLogger(__name__)

IDLE_SECONDS = 0.2  # between looks for new work
GATHER_SECONDS = 1.0  # while services are busy: a commit costs the same for one result or many
PLAN_BATCH = 500


class Combiner:
    """Keeps nothing that the catalog lacks, so it can be killed at any moment."""

    def __init__(self, library: Library, queue: Queue) -> None:
        self._catalog = library.catalog
        self._blobs = library.blobs
        self._queue = queue
        self._registry: Registry = {}
        self._steps: list[Step] = []
        self._behind = True

    def step(self) -> None:
        self._survey()
        if results := self._queue.receive(self._patience()):
            self._commit(results)
        with self._catalog.read() as connection:
            changed = images.at_stage(connection, Stage.PLAN, PLAN_BATCH)
            events = outbox.oldest(connection, PLAN_BATCH)
        if changed:
            with self._catalog.write() as connection:
                self._plan(connection, changed)
        self._behind = len(changed) == PLAN_BATCH
        with self._catalog.read() as connection:
            owing = work.any_waiting(connection)
        for step in self._steps:
            if owing and step.active:
                self._dispatch(step)
        if events:
            with suppress(Unavailable):  # they stay in the outbox
                self._queue.publish(events)
                with self._catalog.write() as connection:
                    outbox.drop(connection, list(events))

    def _patience(self) -> float:
        if self._behind:
            return 0.01
        busy = sum(len(self._queue.outstanding(step.name)) for step in self._steps) > 8
        return GATHER_SECONDS if busy else IDLE_SECONDS

    def _survey(self) -> None:
        with self._catalog.read() as connection:
            known = services.load(connection)
        now = self._queue.survey(known)
        if changed := [service for name, service in now.items() if service != known.get(name)]:
            with self._catalog.write() as connection:
                services.save(connection, changed)
                if _duties(now) != _duties(known):
                    images.touch_all(connection)
                known = services.load(connection)
        self._registry, self._steps = known, order_steps(known)

    def _commit(self, results: Sequence[Result]) -> None:
        current = self._current(results)
        # Blobs first: a crash may leave a preview that nothing names, but never the reverse.
        previews = {
            result.image_id: self._blobs.put("previews", result.output.picture.preview)
            for result, _ in current
            if result.output.picture.preview
        }
        delivered = {}
        by_service = defaultdict(list)
        with self._catalog.write() as connection:
            for result, record in current:
                by_service[result.service].append(result)
                if result.HasField("failure"):
                    work.fail(connection, result, record.tasks[result.service].attempts)
                    _log_failure(result)
                    continue
                description = self._registry[result.service].description
                delivered[record.id, result.service] = to_store(
                    result.key, description, result.output
                )
                if record.part == 0 and (parts := result.output.picture.parts) > 1:
                    images.add(connection, {record.file_id: record.size}, range(parts))
            work.store(connection, delivered)
            images.set_column(connection, "preview", previews)
            for name, batch in by_service.items():
                failures = sum(result.HasField("failure") for result in batch)
                seconds = sum(result.seconds for result in batch if 0 < result.seconds < 1e6)
                services.count(connection, name, len(batch) - failures, failures, seconds)
            affected = list({record.id for _, record in current})
            images.touch(connection, affected)
            self._plan(connection, affected)

    def _current(self, results: Sequence[Result]) -> list[tuple[Result, Record]]:
        """The results that answer a waiting task. Stale and repeated ones are dropped.

        Only the combiner adds or removes tasks, so this still holds when they are written.
        """
        with self._catalog.read() as connection:
            known = records.load(connection, list({result.image_id for result in results}))
        current = {}
        for result in results:
            record = known.get(result.image_id)
            owed = record and record.tasks.get(result.service)
            step = next((step for step in self._steps if step.name == result.service), None)
            if not (record and owed and step) or owed.failed or owed.key != result.key:
                continue
            if not result.HasField("failure") and (
                fault := fault_in(result.output, step.description)
            ):
                task = Task(service=result.service, image_id=record.id, key=result.key)
                result = failed(task, Failure.KIND_PERMANENT, fault)
            current[record.id, result.service] = result, record
        return list(current.values())

    def _plan(self, connection: Connection, image_ids: Sequence[str]) -> None:
        # Read as the writer, because `teach` changes a model and touches the images in one step.
        self._steps = order_steps(services.load(connection))
        added, obsolete = {}, []
        now = time.time()
        for record in records.load(connection, image_ids).values():
            wanted = plan(self._steps, record) if record.occurrences else {}
            obsolete += [(record.id, name) for name in record.tasks if name not in wanted]
            # A picture that a caller pushed goes before any folder's backlog, yet in its own turn.
            pushed = any(occurrence.key is not None for occurrence in record.occurrences)
            for name, key in wanted.items():
                if name not in record.tasks or record.tasks[name].key != key:
                    added[record.id, name] = key, now / 2 if pushed else now
        work.cancel(connection, obsolete)
        work.want(connection, added)
        images.advance(connection, dict.fromkeys(image_ids, Stage.INDEX))

    def _dispatch(self, step: Step) -> None:
        under_way = self._queue.outstanding(step.name)
        window = self._queue.window(self._registry[step.name])
        if len(under_way) >= window * 3 // 4:
            return
        with self._catalog.read() as connection:
            due = work.due(connection, step.name, window)
            chosen = [image for image, key in due.items() if key not in under_way]
            found = records.load(connection, chosen[: window - len(under_way)]) if chosen else {}
        tasks, lost = [], []
        for record in (found[image] for image in chosen if image in found):
            task = make_task(step, record)
            if task.key != due[record.id] or not record.occurrences:
                continue  # it has changed, and is about to be planned again
            try:
                if gets_preview(step.description, record):
                    task.preview = self._blobs.get(record.preview or "")
                tasks.append(task)
            except FileNotFoundError:
                lost.append(record.id)
        if tasks:
            self._queue.send(tasks)
        if lost:
            with self._catalog.write() as connection:
                work.redo_previews(connection, lost, preview_giver(self._registry) or "")


def _duties(registry: Registry) -> dict[str, object]:
    return {name: known.description for name, known in registry.items() if known.active}


def _log_failure(result: Result) -> None:
    log.info(
        "service=%s image=%s failed: %r", result.service, result.image_id, result.failure.cause
    )
