"""Which replicas are running, as far as their announcements tell."""

import logging
import threading
import time
from collections.abc import Sequence

from google.protobuf.message import DecodeError
from nats.aio.msg import Msg

from picmesh.discovery import check_description
from picmesh.errors import BadInput
from picmesh.mesh import bus
from picmesh.v1.service_pb2 import Announcement

log = logging.getLogger(__name__)

SILENCE_SECONDS = 5 * bus.ANNOUNCE_SECONDS  # after which a replica counts as gone
ROLL_CALL_SECONDS = 3 * bus.ANNOUNCE_SECONDS  # for all to reconnect and to speak once

_READIEST_FIRST = (
    Announcement.STATE_READY,
    Announcement.STATE_LOADING,
    Announcement.STATE_UNAVAILABLE,
)


class Peers:
    """Subscribe `hear` to the announcements. Any thread may then ask."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._heard: dict[str, tuple[float, Announcement]] = {}
        self._rejected: set[str] = set()

    async def hear(self, message: Msg) -> None:
        try:
            announcement = Announcement.FromString(message.data)
            check_description(announcement.description)
        except (DecodeError, BadInput) as error:
            if str(error) not in self._rejected:
                self._rejected.add(str(error))
                log.warning("Ignoring an announcement: %s", error)
            return
        with self._lock:
            self._heard[announcement.replica] = time.monotonic(), announcement

    def live(self) -> list[Announcement]:
        since = time.monotonic() - SILENCE_SECONDS
        with self._lock:
            self._heard = {name: last for name, last in self._heard.items() if last[0] > since}
            return [announcement for _, announcement in self._heard.values()]


def leading(replicas: Sequence[Announcement], service: str) -> list[Announcement]:
    """The replicas that speak for `service`: the readiest, and of two versions the later one.

    A version is as old as its oldest replica, so one that restarts during a rollout does not bring
    the old version back.
    """
    own = sorted((r for r in replicas if r.description.name == service), key=lambda r: r.started_at)
    for state in _READIEST_FIRST:
        if alike := [replica for replica in own if replica.state == state]:
            *_, version = dict.fromkeys(replica.description.version for replica in alike)
            return [replica for replica in alike if replica.description.version == version]
    return []
