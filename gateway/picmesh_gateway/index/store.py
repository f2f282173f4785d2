"""Where the index is, and the catalog's note of which table and version of it to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any

import lancedb
from sqlalchemy import Connection

from picmesh.errors import Unavailable
from picmesh.settings import Settings
from picmesh_gateway.catalog import notes
from picmesh_gateway.index.rows import Layout
from picmesh_gateway.index.scope import Scope


class IndexUnreadable(Unavailable):
    pass


@dataclass(frozen=True)
class Edition:
    """The index as the indexer last committed it. A search reads one edition throughout."""

    table: str
    version: int
    layout: Layout
    numbers: tuple[str, ...]
    """The services' fields that have a column."""
    text_fields: tuple[str, ...] = ()
    """Every field that a text has come under, so that a filter can be told from a typing error."""
    trained_rows: int = 0
    """How many rows the table had when its vector index was made; 0 if it has none."""
    scope: Scope | None = None
    """Set if it holds only what visitors may see."""
    public: "Edition | None" = None
    """The visitors' table that goes with it, if any sources are offered."""

    @property
    def tables(self) -> list["Edition"]:
        return [self, self.public] if self.public else [self]

    @property
    def offer(self) -> Scope | None:
        return self.public.scope if self.public else None


def read_edition(connection: Connection) -> Edition | None:
    note = notes.get(connection, "index")
    return note and _edition(note)


def _edition(note: dict[str, Any]) -> Edition:
    parsed: dict[str, Any] = {
        "layout": Layout(**note["layout"]),
        "numbers": tuple(note["numbers"]),
        "text_fields": tuple(note["text_fields"]),
        "scope": _scope(note.get("scope")),
        "public": _edition(note["public"]) if note.get("public") else None,
    }
    return Edition(**note | parsed)


def read_offer(connection: Connection) -> Scope | None:
    """What the server last asked to offer. So the indexer need not share the server's settings."""
    return _scope(notes.get(connection, "offer"))


def write_offer(connection: Connection, scope: Scope | None) -> None:
    notes.put(connection, "offer", scope and asdict(scope))


def _scope(note: dict[str, Any] | None) -> Scope | None:
    return Scope(tuple(note["sources"])) if note else None


def write_edition(connection: Connection, edition: Edition) -> None:
    notes.put(connection, "index", asdict(edition))


def connect(settings: Settings) -> lancedb.DBConnection:
    # LanceDB's own limits are 6 GB and 1 GB, which every new version of the table helps to fill.
    caches = lancedb.Session(index_cache_size_bytes=512 << 20, metadata_cache_size_bytes=64 << 20)
    with index_errors():
        return lancedb.connect(settings.index_url or settings.library / "index", session=caches)


@contextmanager
def index_errors() -> Iterator[None]:
    """LanceDB has no error classes of its own: whatever went wrong arrives as one of these."""
    try:
        yield
    except (RuntimeError, ValueError, OSError) as error:
        raise IndexUnreadable(f"The search index cannot be used: {error}") from error
