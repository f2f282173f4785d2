"""From the announcements of replicas to the state of each service. Pure."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from picmesh.v1.service_pb2 import Announcement, Description
from picmesh_gateway.catalog.services import Known, Registry, State

_STATES = {
    Announcement.STATE_READY: State.READY,
    Announcement.STATE_LOADING: State.LOADING,
    Announcement.STATE_UNAVAILABLE: State.UNAVAILABLE,
}
_DOWN = "no replica is running; start one, or switch it off with PICMESH_DISABLED"


def take_roll(
    known: Registry,
    live: Iterable[Announcement],
    installed: Mapping[str, Description],
    allows: Callable[[str], bool],
) -> Registry:
    """An `installed` service is awaited before it first speaks, so no picture is done too early."""
    replicas = defaultdict(list)
    for announcement in live:
        if announcement.state in _STATES:
            replicas[announcement.description.name].append(announcement)
    roll = {}
    for name in sorted({*known, *installed, *replicas}):
        before = known.get(name)
        if name in replicas:
            now = _from_replicas(replicas[name])
        elif before and not before.active and (before.state != State.OFF or name not in installed):
            now = before
        else:
            now = Known(before.description if before else installed[name], State.DOWN, _DOWN)
        roll[name] = now if allows(name) else Known(now.description, State.OFF)
    return roll


def _from_replicas(replicas: Sequence[Announcement]) -> Known:
    """The readiest replicas speak for the service. Of two versions, the later one does."""
    best = next(state for state in _STATES if any(r.state == state for r in replicas))
    by_age = sorted((r for r in replicas if r.state == best), key=lambda r: r.started_at)
    *_, version = dict.fromkeys(replica.description.version for replica in by_age)
    chosen = [replica for replica in by_age if replica.description.version == version]
    addresses = sorted(r.address for r in chosen) if best == Announcement.STATE_READY else []
    detail = chosen[0].detail.replace("\0", "")
    return Known(chosen[0].description, _STATES[best], detail, tuple(addresses))
