"""The subjects on NATS, and the connection to it."""

import logging
from collections.abc import Callable
from urllib.parse import urlsplit

from nats.aio.client import Client

from picmesh.errors import BadInput
from picmesh.network import is_loopback
from picmesh.settings import Settings

log = logging.getLogger(__name__)

ANNOUNCEMENTS = "picmesh.services"
RESULTS = "picmesh.results"
INGEST = "picmesh.ingest"
TASK_STREAM, TASKS = "PICMESH_TASKS", "picmesh.tasks"
STRIKE_STREAM, STRIKES = "PICMESH_STRIKES", "picmesh.strikes"  # see `Consumer`
EVENT_STREAM, EVENTS = "PICMESH_EVENTS", "picmesh.events"

ANNOUNCE_SECONDS = 1.0
ACK_WAIT_SECONDS = 6.0  # a replica that is silent for this long has lost its task to another


def nats_url(settings: Settings) -> str:
    if settings.nats_url is None:
        raise BadInput("Set PICMESH_NATS_URL to the mesh's server, such as nats://127.0.0.1:4222.")
    url = settings.nats_url.get_secret_value()
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in ("nats", "tls") and parts.port != 0
    except ValueError:
        well_formed = False
    if not (well_formed and parts.hostname):
        raise BadInput("PICMESH_NATS_URL must look like nats://host:4222 or tls://host:4222.")
    if not (is_loopback(parts.hostname) or parts.username or settings.mesh_secret):
        raise BadInput("NATS beyond loopback needs credentials. Set PICMESH_MESH_SECRET.")
    return url


async def connect(
    client: Client, settings: Settings, name: str, on_reconnect: Callable[[], None] = lambda: None
) -> None:
    """Wait for the server for as long as it takes, now and whenever it goes away."""
    url = nats_url(settings)
    reported: set[str] = set()

    async def complain(error: Exception) -> None:
        if repr(error) not in reported:
            reported.add(repr(error))
            log.warning("NATS at %s: %r", urlsplit(url).netloc.rpartition("@")[2], error)

    async def reconnected() -> None:
        reported.clear()
        log.info("NATS is back")
        on_reconnect()

    secret = None if urlsplit(url).username else settings.mesh_secret
    await client.connect(
        url,
        name=name,
        token=secret.get_secret_value() if secret else None,
        max_reconnect_attempts=-1,
        reconnect_time_wait=1,
        ping_interval=10,
        error_cb=complain,
        reconnected_cb=reconnected,
    )
