"""From the announcements of replicas to the state of each service. Pure."""

from collections.abc import Callable, Mapping, Sequence

from picmesh.mesh.peers import leading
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
    live: Sequence[Announcement],
    installed: Mapping[str, Description],
    allows: Callable[[str], bool],
    *,
    all_heard: bool,
) -> Registry:
    """An `installed` service is awaited before it first speaks, so no picture is done too early.

    Until `all_heard`, silence says nothing: known replicas may well be answering queries.
    """
    speaking = {replica.description.name for replica in live if replica.state in _STATES}
    spoken = {replica.description.name for replica in live}
    roll = {}
    for name in sorted({*known, *installed, *speaking}):
        before = known.get(name)
        if name in speaking:
            now = _from_replicas(leading(live, name))
        elif before and before.replicas and not (all_heard or name in spoken):
            now = before
        else:
            now = _without_replicas(before, installed.get(name))
        roll[name] = now if allows(name) else Known(now.description, State.OFF)
    return roll


def _from_replicas(replicas: Sequence[Announcement]) -> Known:
    first, state = replicas[0], _STATES[replicas[0].state]
    addresses = sorted(replica.address for replica in replicas) if state == State.READY else []
    return Known(first.description, state, first.detail.replace("\0", ""), tuple(addresses))


def _without_replicas(before: Known | None, installed: Description | None) -> Known:
    if installed and installed.lacks:
        return Known(installed, State.UNAVAILABLE, installed.lacks)
    if installed and (before is None or before.description.lacks):
        return Known(installed, State.DOWN, _DOWN)
    assert before
    if before.state == State.UNAVAILABLE or (before.state == State.OFF and not installed):
        return before
    # Its replicas may have other settings than this process, so their last word stands.
    return Known(before.description, State.DOWN, _DOWN)
