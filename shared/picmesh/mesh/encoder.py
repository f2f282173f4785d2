"""How a replica turns text into vectors: by calling the service that has a space."""

import time
from functools import partial

from picmesh.mesh.calling import call_any
from picmesh.mesh.peers import ROLL_CALL_SECONDS, Peers, leading
from picmesh.settings import Settings
from picmesh.text_vectors import TextVectors
from picmesh.v1.service_pb2 import Announcement, Clause, Description, Interpretation

PATIENCE_SECONDS = 10


class RemoteEncoder:
    def __init__(self, peers: Peers, settings: Settings) -> None:
        self._peers, self._settings = peers, settings
        self._last: Description | None = None
        self._all_heard_at = time.monotonic() + ROLL_CALL_SECONDS
        self.embed_text = TextVectors(
            settings.cache, self._find, lambda name: partial(self._interpret, name)
        )

    def _find(self) -> Description | None:
        """While it is away, the last one still names the vectors that are cached."""
        while not (ready := self._ready()) and time.monotonic() < self._all_heard_at:
            time.sleep(0.1)
        if ready:
            self._last = ready[0].description
        return self._last

    def _interpret(self, name: str, clause: Clause) -> Interpretation:
        addresses = [r.address for r in self._ready() if r.description.name == name]
        interpretation: Interpretation = call_any(
            addresses, "interpret", clause, PATIENCE_SECONDS, self._settings
        )
        return interpretation

    def _ready(self) -> list[Announcement]:
        ready = [
            replica
            for replica in self._peers.live()
            if replica.description.HasField("space") and replica.state == Announcement.STATE_READY
        ]
        latest = max(ready, key=lambda replica: replica.started_at, default=None)
        return leading(ready, latest.description.name) if latest else []
