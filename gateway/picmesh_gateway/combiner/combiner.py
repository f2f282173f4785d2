"""The combiner's loop. It names no service, and does not know which transport it is on."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Connection

from picmesh.errors import Unavailable
from picmesh.v1.service_pb2 import Failure, Result
from picmesh_gateway.catalog import discards, images, outbox, records, services, work
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.catalog.services import Registry
from picmesh_gateway.catalog.work import Waiting
from picmesh_gateway.combiner.dispatching import Dispatcher
from picmesh_gateway.combiner.inheriting import inherit
from picmesh_gateway.combiner.outputs import fault_in, to_store
from picmesh_gateway.combiner.planning import Step, order_steps, plan
from picmesh_gateway.combiner.previews import Previews
from picmesh_gateway.library import Library
from picmesh_gateway.transport.interface import Queue

log = logging.getLogger(__name__)

IDLE_SECONDS = 0.2  # between looks for new work
GATHER_SECONDS = 1.0  # while services are busy: a commit costs the same for one result or many
BUSY_TASKS = 8  # with more than this under way, services are busy
PLAN_BATCH = 500


class Combiner:
    """Keeps nothing that the catalog lacks, so it can be killed at any moment."""

    def __init__(self, library: Library, queue: Queue) -> None:
        self._catalog = library.catalog
        self._queue = queue
        self._previews = Previews(library.blobs)
        self._dispatcher = Dispatcher(library.catalog, queue, self._previews)
        self._registry: Registry = {}
        self._steps: list[Step] = []
        self._behind = True

    def step(self) -> None:
        self._survey()
        results = self._queue.receive(self._patience())
        planned = self._commit(results) if results else {}
        with self._catalog.read() as connection:
            changed = images.at_stage(connection, Stage.PLAN, PLAN_BATCH)
            events = outbox.oldest(connection, PLAN_BATCH)
            owing = work.any_waiting(connection)
        if changed:
            with self._catalog.write() as connection:
                planned |= self._plan(connection, changed)
        self._behind = len(changed) == PLAN_BATCH
        if owing or changed:
            self._dispatcher.dispatch(self._registry, self._steps, planned)
        if events:
            with suppress(Unavailable):  # they stay in the outbox
                self._queue.publish(events)
                with self._catalog.write() as connection:
                    outbox.drop(connection, list(events))

    def _patience(self) -> float:
        """How long to gather results."""
        if self._behind:
            return 0.01
        under_way = sum(len(self._queue.outstanding(step.name)) for step in self._steps)
        return GATHER_SECONDS if under_way > BUSY_TASKS else IDLE_SECONDS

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

    def _commit(self, results: Sequence[Result]) -> dict[str, Record]:
        """Store the results, and plan their images. Returns those images' records."""
        current = self._current(results)
        # Blobs first: a crash may leave a preview that nothing names, but never the reverse.
        made = {
            r.image_id: r.output.picture.preview for r, _ in current if r.output.picture.preview
        }
        previews = dict(zip(made, self._previews.store(made.values()), strict=True))
        outdated = (
            t.preview for r, t in current if previews.get(r.image_id, t.preview) != t.preview
        )
        delivered = {}
        with self._catalog.write() as connection:
            for result, task in current:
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
            discards.add_blobs(connection, outdated)
            services.count(connection, (result for result, _ in current))
            return self._plan(connection, list({result.image_id for result, _ in current}))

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

    def _plan(self, connection: Connection, image_ids: Sequence[str]) -> dict[str, Record]:
        """Bring these images' tasks up to date, and return their records."""
        # Read as the writer, because `teach` changes a model and touches the images in one step.
        self._steps = order_steps(services.load(connection))
        inherit(connection, image_ids)
        found = records.load(connection, image_ids)
        added, obsolete = {}, []
        now = time.time()
        for record in found.values():
            wanted = plan(self._steps, record) if record.occurrences else {}
            obsolete += [(record.id, name) for name in record.tasks if name not in wanted]
            # Halving its time puts a pushed picture before any folder's backlog, yet in its turn
            # among the other pushed ones.
            pushed = any(occurrence.key is not None for occurrence in record.occurrences)
            for name, key in wanted.items():
                if name not in record.tasks or record.tasks[name].key != key:
                    added[record.id, name] = key, now / 2 if pushed else now
        work.cancel(connection, obsolete)
        work.want(connection, added)
        work.mark_planned(connection, image_ids)
        return found


def _duties(registry: Registry) -> dict[str, object]:
    """What pictures are owed. If it changes, every one of them must be planned again."""
    return {name: known.description for name, known in registry.items() if known.active}


def _log_failure(result: Result) -> None:
    log.info(
        "service=%s image=%s failed: %r", result.service, result.image_id, result.failure.cause
    )
