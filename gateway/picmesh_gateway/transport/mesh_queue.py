"""The mesh's queue: tasks go out through JetStream, and results come back on a plain subject.

Nothing on the bus is trusted to last. The task stream is made anew with every connection, and
filled again from the catalog, which also covers a server that has lost its store.
"""

import logging
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import groupby

from google.protobuf.json_format import MessageToJson
from google.protobuf.message import DecodeError
from nats.aio.msg import Msg
from nats.js import api
from nats.js.errors import NoStreamResponseError, NotFoundError

from picmesh.discovery import describe_enabled
from picmesh.errors import Unavailable
from picmesh.host import failed
from picmesh.mesh import bus
from picmesh.mesh.peers import ROLL_CALL_SECONDS, Peers
from picmesh.settings import Settings
from picmesh.v1.ingest_pb2 import Event
from picmesh.v1.service_pb2 import Failure, Result, Task
from picmesh_gateway.catalog.services import Known, Registry
from picmesh_gateway.transport.bus_thread import BusThread, Handlers
from picmesh_gateway.transport.roster import take_roll

log = logging.getLogger(__name__)

TASKS_PER_REPLICA = 64
AUDIT_SECONDS = 2
DAY_SECONDS = 86_400


class MeshQueue:
    """A `Queue`."""

    def __init__(self, settings: Settings) -> None:
        self._allows = settings.allows
        self._installed = describe_enabled(settings)
        self._peers = Peers()
        self._arrived = threading.Condition()  # guards the results, which the bus thread fills
        self._results: list[Result] = []
        self._result_counts: Counter[str] = Counter()  # by service

        self._sent: dict[str, dict[str, int]] = defaultdict(dict)  # a stream sequence, by key
        self._overdue: set[tuple[str, str, int]] = set()
        self._consumers: set[str] = set()
        self._prepared_for = 0  # the connection for which the streams were made
        self._audit_at = 0.0
        self._complaint = ""
        handlers: Handlers = {bus.RESULTS: self._on_result, bus.ANNOUNCEMENTS: self._peers.hear}
        self._bus = BusThread(settings, "combiner", handlers)

    def survey(self, known: Registry) -> Registry:
        listened = time.monotonic() - self._bus.connected_at if self._bus.connected else 0
        roll = take_roll(
            known,
            self._peers.live(),
            self._installed,
            self._allows,
            all_heard=listened > ROLL_CALL_SECONDS,
        )
        if self._bus.connected:
            try:
                self._bus.run(self._maintain([name for name in roll if roll[name].active]))
            except Unavailable as error:
                self._start_over(error)
        return roll

    def window(self, service: Known) -> int:
        ready = self._usable and service.description.name in self._consumers
        return TASKS_PER_REPLICA * max(1, len(service.replicas)) if ready else 0

    def outstanding(self, service: str) -> Collection[str]:
        return self._sent[service].keys()

    def send(self, tasks: Sequence[Task]) -> None:
        try:
            self._bus.run(self._send(tasks))
        except Unavailable as error:  # what was not sent is not outstanding, and is offered again
            self._start_over(error)

    def receive(self, timeout: float) -> list[Result]:
        with self._arrived:
            self._arrived.wait_for(self._running_dry, timeout)
            results, self._results = self._results, []
            self._result_counts.clear()
        for result in results:
            self._sent.get(result.service, {}).pop(result.key, None)
        return results

    def publish(self, events: Mapping[str, Event]) -> None:
        if not self._usable:
            raise Unavailable("NATS is away")
        self._bus.run(self._publish(events))

    def close(self) -> None:
        self._bus.close()

    @property
    def _usable(self) -> bool:
        return self._bus.connected and self._prepared_for == self._bus.connections

    def _start_over(self, error: Unavailable) -> None:
        if str(error) != self._complaint:
            log.warning("The task stream will be made again, once JetStream allows. %s", error)
        self._prepared_for, self._complaint = 0, str(error)

    def _running_dry(self) -> bool:
        """Whether all is delivered, or the latest result's service is half through a full window.

        A quick service that is fed by a slow one is always dry, and no reason to commit early.
        """
        if not self._results:
            return False
        service = self._results[-1].service
        delivered = self._result_counts[service]
        half_through = 2 * delivered >= max(len(self._sent.get(service, ())), TASKS_PER_REPLICA)
        return half_through or len(self._results) >= sum(map(len, self._sent.values()))

    async def _maintain(self, services: Sequence[str]) -> None:
        jetstream = self._bus.client.jetstream()
        if self._prepared_for != (connection := self._bus.connections):
            await self._make_streams()
            self._prepared_for = connection
        for name in set(services) - self._consumers:
            await jetstream.add_consumer(
                bus.TASK_STREAM,
                durable_name=name,
                filter_subject=f"{bus.TASKS}.{name}",
                ack_policy=api.AckPolicy.EXPLICIT,
                ack_wait=bus.ACK_WAIT_SECONDS,
                max_ack_pending=-1,
            )
            self._consumers.add(name)
        if time.monotonic() > self._audit_at:
            await self._audit()
            self._audit_at = time.monotonic() + AUDIT_SECONDS

    async def _make_streams(self) -> None:
        jetstream = self._bus.client.jetstream()
        self._sent.clear()
        self._consumers.clear()
        for name in (bus.TASK_STREAM, bus.STRIKE_STREAM):
            with suppress(NotFoundError):
                await jetstream.delete_stream(name)
        await jetstream.add_stream(
            name=bus.STRIKE_STREAM,
            subjects=[f"{bus.STRIKES}.*"],
            max_age=DAY_SECONDS,
            storage=api.StorageType.MEMORY,
        )
        # No limits, which could drop work silently: the windows bound its size.
        await jetstream.add_stream(
            name=bus.TASK_STREAM,
            subjects=[f"{bus.TASKS}.*"],
            retention=api.RetentionPolicy.WORK_QUEUE,
            storage=api.StorageType.MEMORY,
        )
        await self._make_event_stream()

    async def _make_event_stream(self) -> None:
        jetstream = self._bus.client.jetstream()
        try:
            await jetstream.stream_info(bus.EVENT_STREAM)  # the operator may have tuned it
        except NotFoundError:
            await jetstream.add_stream(
                name=bus.EVENT_STREAM, subjects=[f"{bus.EVENTS}.*"], max_age=7 * DAY_SECONDS
            )

    async def _audit(self) -> None:
        """Forget tasks that had left the stream by the last audit, and still have no result."""
        for name, key, sequence in self._overdue:
            if self._sent[name].get(key) == sequence:
                del self._sent[name][key]
        self._overdue.clear()
        for name in (name for name in self._consumers if self._sent[name]):
            info = await self._bus.client.jetstream().consumer_info(bus.TASK_STREAM, name)
            empty = not (info.num_pending or info.num_ack_pending)
            floor = info.ack_floor.stream_seq if info.ack_floor else 0
            self._overdue |= {
                (name, k, n) for k, n in self._sent[name].items() if empty or n <= floor
            }

    async def _send(self, tasks: Sequence[Task]) -> None:
        """Only the last is confirmed. Its sequence bounds the others', which is all the audit needs
        to notice if one of them was lost.
        """
        client, fitting = self._bus.client, []
        for task in tasks:
            if task.ByteSize() <= (limit := client.max_payload):
                fitting.append(task)
            else:
                cause = f"its task is over the {limit:,} bytes that this NATS server carries"
                self._deliver(failed(task, Failure.KIND_PERMANENT, cause))
        for _, group in groupby(fitting, key=lambda task: task.service):
            *others, last = group
            subject = f"{bus.TASKS}.{last.service}"
            for task in others:
                await client.publish(subject, task.SerializeToString())
            receipt = await client.jetstream().publish(subject, last.SerializeToString())
            self._sent[last.service] |= {task.key: receipt.seq for task in (*others, last)}

    async def _publish(self, events: Mapping[str, Event]) -> None:
        for event_id, event in events.items():
            kind = Event.Kind.Name(event.kind).removeprefix("KIND_").lower()
            body = MessageToJson(event, indent=None).encode()
            try:
                await self._bus.client.jetstream().publish(
                    f"{bus.EVENTS}.{kind}", body, headers={"Nats-Msg-Id": event_id}
                )
            except NoStreamResponseError:  # someone has deleted it
                await self._make_event_stream()
                raise

    async def _on_result(self, message: Msg) -> None:
        with suppress(DecodeError):
            self._deliver(Result.FromString(message.data))

    def _deliver(self, result: Result) -> None:
        with self._arrived:
            self._results.append(result)
            self._result_counts[result.service] += 1
            self._arrived.notify()
