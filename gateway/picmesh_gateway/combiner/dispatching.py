"""Keeping each service's window full, with the tasks that have waited longest."""

from collections.abc import Mapping, Sequence
from itertools import islice

from sqlalchemy import Connection

from picmesh.v1.service_pb2 import Task
from picmesh_gateway.catalog import records, work
from picmesh_gateway.catalog.database import Catalog
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.services import Known, Registry
from picmesh_gateway.combiner.planning import Step, gets_preview, make_task, preview_giver
from picmesh_gateway.combiner.previews import Previews
from picmesh_gateway.transport.interface import Queue

REFILL_BELOW = 0.75  # of a window, so that tasks go out in batches


class Dispatcher:
    def __init__(self, catalog: Catalog, queue: Queue, previews: Previews) -> None:
        self._catalog, self._queue, self._previews = catalog, queue, previews

    def dispatch(
        self, registry: Registry, steps: Sequence[Step], at_hand: Mapping[str, Record]
    ) -> None:
        """`at_hand` are records that have just been read, and need not be read again."""
        with self._catalog.read() as connection:
            due = [
                (step, image_id, key)
                for step in steps
                if step.active
                for image_id, key in self._due(connection, registry[step.name])
            ]
            others = {image_id for _, image_id, _ in due}.difference(at_hand)
            found = {**at_hand, **{each.id: each for each in records.stream(connection, others)}}
        tasks = []
        for step, image_id, key in due:
            task = make_task(step, record := found[image_id])
            if record.occurrences and task.key == key:  # or it is about to be planned again
                tasks.append((task, record.preview if gets_preview(step, record) else None))
        if lost := self._send(tasks):
            with self._catalog.write() as connection:
                work.redo_previews(connection, lost, preview_giver(registry) or "")

    def _due(self, connection: Connection, service: Known) -> list[tuple[str, str]]:
        """The image and the key of each task that there is room for."""
        name, window = service.description.name, self._queue.window(service)
        under_way = self._queue.outstanding(name)
        if len(under_way) >= window * REFILL_BELOW:
            return []
        due = work.due(connection, name, window).items()
        unsent = ((image_id, key) for image_id, key in due if key not in under_way)
        return list(islice(unsent, window - len(under_way)))

    def _send(self, tasks: Sequence[tuple[Task, str | None]]) -> list[str]:
        """Send each task with the preview named beside it. Returns the images that lost theirs."""
        previews = self._previews.fetch({name for _, name in tasks if name})
        complete, lost = [], []
        for task, name in tasks:
            if name and name not in previews:
                lost.append(task.image_id)
            else:
                task.preview = previews[name] if name else b""
                complete.append(task)
        if complete:
            self._queue.send(complete)
        return lost
