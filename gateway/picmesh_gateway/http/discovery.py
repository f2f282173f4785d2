"""How `picmesh search` finds the server that has the same library open."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def advertised(library: Path, url: str) -> Iterator[None]:
    """The lock shows that the address is live: a file alone would outlast a killed server."""
    with ExitStack() as stack:
        with suppress(Timeout, OSError):  # another server is there, or the folder is read-only
            stack.enter_context(FileLock(library / "locks" / "server.lock", timeout=0.5))
            (library / "locks" / "server.url").write_text(url)
        yield


def running_server(library: Path) -> str | None:
    with suppress(OSError):
        url = (library / "locks" / "server.url").read_text()
        try:
            with FileLock(library / "locks" / "server.lock", blocking=False):
                return None
        except Timeout:
            return url
    return None
