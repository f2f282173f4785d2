"""The combiner's loop. It names no service, and does not know which transport it is on."""

import logging
import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial

from sqlalchemy import Connection

from picmesh.errors import Unavailable
from picmesh.v1.service_pb2 import Failure, Result
from picmesh_gateway.catalog import images, outbox, records, services, work
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.catalog.services import Registry
from picmesh_gateway.catalog.work import Waiting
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
        # Several services read each preview, and on S3 every read or write is a round trip.
        self._recent_previews = lru_cache(maxsize=256)(library.blobs.get)
        self._io = ThreadPoolExecutor(8, "blobs")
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
            owing = work.any_waiting(connection)
        if changed:
            with self._catalog.write() as connection:
                self._plan(connection, changed)
        self._behind = len(changed) == PLAN_BATCH
        if owing or changed:
            self._dispatch()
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
        made = {
            r.image_id: r.output.picture.preview for r, _ in current if r.output.picture.preview
        }
        names = self._io.map(partial(self._blobs.put, "previews"), made.values())
        previews = dict(zip(made, names, strict=True))
        delivered = {}
        by_service = defaultdict(list)
        with self._catalog.write() as connection:
            for result, task in current:
                by_service[result.service].append(result)
                if result.HasField("failure"):
                    work.fail(connection, result, task.attempts)
                    _log_failure(result)
                    continue
                description = self._registry[result.service].description
                stored = to_store(result.key, description, result.output)
                delivered[result.image_id, result.service] = stored
                if task.part == 0 and (parts := result.output.picture.parts) > 1:
                    images.add(connection, {result.image_id: task.size}, range(parts))
            work.store(connection, delivered)
            images.set_column(connection, "preview", previews)
            for name, batch in by_service.items():
                failures = sum(result.HasField("failure") for result in batch)
                seconds = sum(result.seconds for result in batch if 0 < result.seconds < 1e6)
                services.count(connection, name, len(batch) - failures, failures, seconds)
            affected = list({result.image_id for result, _ in current})
            images.touch(connection, affected)
            self._plan(connection, affected)

    def _current(self, results: Sequence[Result]) -> list[tuple[Result, Waiting]]:
        """The results that answer a waiting task. Stale and repeated ones are dropped.

        Only the combiner adds or removes tasks, so this still holds when they are written.
        """
        ids = {
            result.image_id for result in results if images.ID_OR_PREFIX.fullmatch(result.image_id)
        }
        with self._catalog.read() as connection:
            waiting = work.waiting(connection, ids)
        current = []
        for result in results:
            slot = result.image_id, result.service
            if slot not in waiting or waiting[slot].key != result.key:
                continue
            description = self._registry[result.service].description
            if not result.HasField("failure") and (fault := fault_in(result.output, description)):
                result.failure.CopyFrom(Failure(kind=Failure.KIND_PERMANENT, cause=fault))
            current.append((result, waiting.pop(slot)))
        return current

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

    def _dispatch(self) -> None:
        with self._catalog.read() as connection:
            due = [(step, self._due(connection, step)) for step in self._steps if step.active]
            ids = dict.fromkeys(image_id for _, keys in due for image_id in keys)
            found = {record.id: record for record in records.stream(connection, ids)}
        made = [
            (
                make_task(step, record),
                key,
                record.preview if gets_preview(step.description, record) else None,
            )
            for step, keys in due
            for image_id, key in keys.items()
            if (record := found[image_id]).occurrences
        ]
        names = list({name for _, _, name in made if name})
        previews = dict(zip(names, self._io.map(self._read_preview, names), strict=True))
        tasks, lost = [], []
        for task, key, name in made:
            if name and not previews[name]:
                lost.append(task.image_id)
            elif task.key == key:  # otherwise it has changed, and is about to be planned again
                task.preview = previews[name] if name else b""
                tasks.append(task)
        if tasks:
            self._queue.send(tasks)
        if lost:
            with self._catalog.write() as connection:
                work.redo_previews(connection, lost, preview_giver(self._registry) or "")

    def _due(self, connection: Connection, step: Step) -> dict[str, str]:
        """The keys of the tasks that would fill the service's window, by image."""
        under_way = self._queue.outstanding(step.name)
        window = self._queue.window(self._registry[step.name])
        if len(under_way) >= window * 3 // 4:
            return {}
        due = work.due(connection, step.name, window).items()
        return dict([each for each in due if each[1] not in under_way][: window - len(under_way)])

    def _read_preview(self, name: str) -> bytes:
        try:
            return self._recent_previews(name)
        except FileNotFoundError:
            return b""


def _duties(registry: Registry) -> dict[str, object]:
    return {name: known.description for name, known in registry.items() if known.active}


def _log_failure(result: Result) -> None:
    log.info(
        "service=%s image=%s failed: %r", result.service, result.image_id, result.failure.cause
    )
