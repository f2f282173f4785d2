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

from nats.aio.client import Client
from nats.errors import Error as NatsError

from picmesh.errors import Unavailable
from picmesh.host import RELOAD_SECONDS, ServiceHost
from picmesh.mesh import bus
from picmesh.mesh.consumer import Consumer
from picmesh.mesh.encoder import RemoteEncoder
from picmesh.mesh.peers import Peers, leading
from picmesh.mesh.rpc import RpcServer
from picmesh.network import join_address
from picmesh.plugin import Call
from picmesh.settings import Settings
from picmesh.v1.service_pb2 import Announcement

log = logging.getLogger(__name__)

EVERY_ADDRESS = ("0.0.0.0", "::")
CALL_GRACE_SECONDS = 10


def run_replica(name: str, settings: Settings, bind: str, port: int, advertise: str | None) -> None:
    """Serve until SIGTERM or SIGINT. `advertise` is the host at which gateways reach this one."""
    bus.nats_url(settings)
    host = ServiceHost(name, settings)
    server = RpcServer(host, settings, bind, port)
    asyncio.run(_Replica(host, server, settings, advertise or bind).run())


class _Replica:
    def __init__(
        self, host: ServiceHost, server: RpcServer, settings: Settings, advertise: str
    ) -> None:
        self._host, self._server, self._settings = host, server, settings
        self._name, self._advertise = host.description.name, advertise
        self._client = Client()
        self._peers = Peers()
        self._stopping = asyncio.Event()
        self._loaded = threading.Event()
        self._me = Announcement(
            description=host.description,
            replica=uuid.uuid4().hex,
            state=Announcement.STATE_LOADING,
            started_at=time.time(),
        )

    async def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        if lacks := self._host.description.lacks:
            self._give_up(lacks)
        else:  # a daemon thread, so that a signal need not wait for a download to end
            threading.Thread(target=self._load, daemon=True).start()
        joining = asyncio.create_task(self._join())
        heartbeat = asyncio.create_task(self._beat())
        while not self._ending():
            if joining.done():
                await joining
                if self._loaded.is_set():
                    await self._consume()
                    break
            await asyncio.sleep(0.05)
        joining.cancel()
        refusal = None if self._stopping.is_set() else self._client.last_error
        await self._leave()
        await asyncio.to_thread(self._server.stop, CALL_GRACE_SECONDS)
        heartbeat.cancel()
        faulthandler.cancel_dump_traceback_later()
        if refusal:
            raise Unavailable(f"NATS has closed the connection of {self._name}: {refusal}")
        log.info("service=%s has stopped", self._name)

    def _stop(self) -> None:
        self._server.set_ready(False)
        self._stopping.set()

    def _ending(self) -> bool:
        """Once joined, the client reconnects for ever, unless the server sends it away."""
        return self._stopping.is_set() or (bool(self._me.address) and self._client.is_closed)

    def _load(self) -> None:
        threads = self._settings.threads_each(self._settings.workers)
        embed_text = RemoteEncoder(self._peers, self._settings).embed_text
        calls: frozenset[Call] = frozenset({"analyze", "interpret"})
        while not self._loaded.is_set():
            try:
                self._host.load(calls, threads, self._report, embed_text)
                self._loaded.set()
            except Unavailable as error:
                self._give_up(str(error))
                time.sleep(RELOAD_SECONDS)

    def _report(self, line: str) -> None:
        self._me.detail = line

    def _give_up(self, cause: str) -> None:
        log.error("service=%s is unavailable: %s", self._name, cause)
        self._me.state, self._me.detail = Announcement.STATE_UNAVAILABLE, cause

    async def _join(self) -> None:
        await bus.connect(self._client, self._settings, self._name)
        await self._client.subscribe(bus.ANNOUNCEMENTS, cb=self._peers.hear)
        host = self._advertise
        if host in EVERY_ADDRESS:
            host = _own_address(self._client, socket.AF_INET6 if ":" in host else socket.AF_INET)
        self._me.address = join_address(host, self._server.port)

    async def _consume(self) -> None:
        self._server.set_ready(True)
        self._me.state, self._me.detail = Announcement.STATE_READY, ""
        log.info("service=%s is ready at %s", self._name, self._me.address)
        await self._announce()
        consumer = Consumer(self._host, self._client, self._settings)
        await consumer.run(until=self._ending, unless=self._superseded)
        if consumer.stuck:
            log.error("service=%s exits, to be rid of a task that hangs", self._name)
            await self._leave()
            os._exit(1)

    def _superseded(self) -> bool:
        """Then the tasks are for a newer version, and this replica could only decline them."""
        ahead = leading([self._me, *self._peers.live()], self._name)
        return bool(ahead) and ahead[0].description.version != self._host.description.version

    async def _beat(self) -> None:
        while True:
            # A task that hangs with the GIL stops this loop too. This watchdog needs no GIL.
            faulthandler.dump_traceback_later(self._settings.task_timeout + 10, exit=True)
            await self._announce()
            await asyncio.sleep(bus.ANNOUNCE_SECONDS)

    async def _announce(self) -> None:
        if self._stopping.is_set():
            self._me.state = Announcement.STATE_LEAVING
        if self._client.is_connected:
            with suppress(NatsError):
                await self._client.publish(bus.ANNOUNCEMENTS, self._me.SerializeToString())

    async def _leave(self) -> None:
        self._stop()
        await self._announce()
        if self._client.is_connected:
            with suppress(NatsError, OSError):
                await self._client.flush(2)
                await self._client.close()


def _own_address(client: Client, family: socket.AddressFamily) -> str:
    """This machine's address on the way to NATS. Its host name may well stand for loopback."""
    assert client.connected_url
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as probe:  # connecting it sends nothing
            probe.connect((client.connected_url.hostname, client.connected_url.port))
            return str(probe.getsockname()[0])
    except OSError as error:
        raise Unavailable(f"Name this replica's address with --advertise: {error}") from None
