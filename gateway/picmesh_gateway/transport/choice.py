"""The transport that the settings ask for. The mesh's libraries load only if it is used."""

from collections.abc import Callable

from picmesh.settings import Settings
from picmesh_gateway.transport.interface import Caller, Queue
from picmesh_gateway.transport.local_caller import LocalCaller
from picmesh_gateway.transport.pool import Pool


def open_queue(settings: Settings) -> Queue:
    if settings.nats_url is None:
        return Pool(settings)
    from picmesh_gateway.transport.mesh_queue import MeshQueue

    return MeshQueue(settings)


def open_caller(
    settings: Settings, report: Callable[[str], None] | None = None, *, warm: bool = True
) -> Caller:
    """See `LocalCaller` for `report` and `warm`."""
    if settings.nats_url is None:
        return LocalCaller(settings, report, warm=warm)
    from picmesh_gateway.transport.mesh_caller import MeshCaller

    return MeshCaller(settings)
