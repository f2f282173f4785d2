"""One replica of a service, from start to drain: what `picmesh service NAME` runs."""

import asyncio
import faulthandler
import logging
import os
import signal
import socket
import threading
import time
import uuid
from contextlib import suppress

from google.protobuf.message import DecodeError
from nats.aio.client import Client
from nats.aio.msg import Msg
from nats.errors import Error as NatsError

from picmesh.errors import Unavailable
from picmesh.host import RELOAD_SECONDS, ServiceHost
from picmesh.mesh import bus
from picmesh.mesh.calling import call_any
from picmesh.mesh.consumer import Consumer
from picmesh.mesh.rpc import RpcServer
from picmesh.network import join_address
from picmesh.settings import Settings
from picmesh.text_vectors import TextVectors
from picmesh.v1.service_pb2 import Announcement, Clause, Description, Interpretation

log = logging.getLogger(__name__)


def run_replica(name: str, settings: Settings, bind: str, port: int, advertise: str | None) -> None:
    """Serve until SIGTERM or SIGINT. `advertise` is the host at which gateways reach this one."""
    bus.nats_url(settings)
    host = ServiceHost(name, settings)
    server = RpcServer(host, settings, bind, port)
    if advertise is None:
        advertise = (
            socket.gethostbyname(socket.gethostname()) if bind in ("0.0.0.0", "::") else bind
        )
    asyncio.run(_Replica(host, server, settings, join_address(advertise, server.port)).run())


class _Replica:
    def __init__(
        self, host: ServiceHost, server: RpcServer, settings: Settings, address: str
    ) -> None:
        self._host, self._server, self._settings = host, server, settings
        self._name = host.description.name
        self._client = Client()
        self._stopping = asyncio.Event()
        self._encoders: dict[str, Announcement] = {}  # the ready replicas that give vectors
        self._text_vectors = TextVectors(settings.cache, self._encoder, lambda _: self._encode)
        self._me = Announcement(
            description=host.description,
            replica=uuid.uuid4().hex,
            state=Announcement.STATE_LOADING,
            address=address,
            started_at=time.time(),
        )

    async def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        # A daemon thread, so that a signal need not wait for a download to end.
        threading.Thread(target=self._load, daemon=True).start()
        connecting = asyncio.create_task(bus.connect(self._client, self._settings, self._name))
        heartbeat = asyncio.create_task(self._beat())
        while not self._stopping.is_set():
            if self._me.state == Announcement.STATE_READY and connecting.done():
                await connecting
                await self._consume()
                break
            await asyncio.sleep(0.05)
        connecting.cancel()
        await self._leave()
        await asyncio.to_thread(self._server.stop, 10)
        heartbeat.cancel()
        faulthandler.cancel_dump_traceback_later()
        log.info("service=%s has stopped", self._name)

    def _stop(self) -> None:
        self._server.set_ready(False)
        self._me.state = Announcement.STATE_LEAVING
        self._stopping.set()

    def _load(self) -> None:
        threads = self._settings.threads_each(self._settings.workers)
        while True:
            try:
                self._host.load(
                    frozenset({"analyze", "interpret"}), threads, self._report, self._text_vectors
                )
            except Unavailable as error:
                log.error("service=%s is unavailable: %s", self._name, error)
                self._me.state, self._me.detail = Announcement.STATE_UNAVAILABLE, str(error)
                time.sleep(RELOAD_SECONDS)
            else:
                self._me.state, self._me.detail = Announcement.STATE_READY, ""
                return

    def _report(self, line: str) -> None:
        self._me.detail = line

    async def _consume(self) -> None:
        await self._client.subscribe(bus.ANNOUNCEMENTS, cb=self._note_encoder)
        self._server.set_ready(True)
        log.info("service=%s is ready at %s", self._name, self._me.address)
        await self._announce()
        consumer = Consumer(self._host, self._client, self._settings)
        await consumer.run(self._stopping)
        if consumer.stuck:
            log.error("service=%s exits, to be rid of a task that hangs", self._name)
            await self._leave()
            os._exit(1)

    async def _note_encoder(self, message: Msg) -> None:
        with suppress(DecodeError):
            other = Announcement.FromString(message.data)
            self._encoders.pop(other.replica, None)
            if other.description.HasField("space") and other.state == Announcement.STATE_READY:
                # Those heard most recently come last, and the dead fall off the front.
                self._encoders = dict([*self._encoders.items(), (other.replica, other)][-3:])

    def _encoder(self) -> Description | None:
        if not self._encoders:
            time.sleep(1.5 * bus.ANNOUNCE_SECONDS)  # this replica may only just have started
        return next((other.description for other in reversed(self._encoders.values())), None)

    def _encode(self, clause: Clause) -> Interpretation:
        addresses = [other.address for other in list(self._encoders.values())]
        interpretation: Interpretation = call_any(
            addresses, "interpret", clause, 10, self._settings
        )
        return interpretation

    async def _beat(self) -> None:
        while True:
            # A task that hangs with the GIL stops this loop too. This watchdog needs no GIL.
            faulthandler.dump_traceback_later(self._settings.task_timeout + 10, exit=True)
            await self._announce()
            await asyncio.sleep(bus.ANNOUNCE_SECONDS)

    async def _announce(self) -> None:
        if self._client.is_connected:
            with suppress(NatsError):
                await self._client.publish(bus.ANNOUNCEMENTS, self._me.SerializeToString())

    async def _leave(self) -> None:
        self._me.state = Announcement.STATE_LEAVING
        await self._announce()
        if self._client.is_connected:
            with suppress(NatsError):
                await self._client.flush(2)
            await self._client.close()
