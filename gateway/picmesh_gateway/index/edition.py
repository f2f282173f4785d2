"""The catalog's note of which files make up the index. Writing it is the index's commit."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection

from picmesh_gateway.catalog import notes
from picmesh_gateway.index.rows import FORMAT, Layout
from picmesh_gateway.index.scope import Scope


class SegmentFiles(NamedTuple):
    columns: str
    vectors: str
    sketch: str | None = None


@dataclass(frozen=True)
class Edition:
    """The index as the indexer last committed it. A search reads one edition throughout."""

    generation: str
    """A name that lasts until the index is rebuilt."""
    layout: Layout
    segments: tuple[SegmentFiles, ...] = ()
    dead: str | None = None
    """The file that lists the rows which have since been removed or replaced."""
    numbers: tuple[str, ...] = ()
    """The services' fields that hold numbers."""
    text_fields: tuple[str, ...] = ()
    """Every field that a text has come under, so that a filter can be told from a typing error."""
    describers: tuple[str, ...] = ()
    """The services that have given a picture or words. A hit shows no others' results."""
    scope: Scope | None = None
    """Set if it holds only what visitors may see."""
    public: "Edition | None" = None
    """The visitors' index that goes with it, if any sources are offered."""

    @property
    def offer(self) -> Scope | None:
        return self.public.scope if self.public else None

    @property
    def files(self) -> set[str]:
        own = [self.dead, *(name for segment in self.segments for name in segment)]
        return set(filter(None, own)) | (self.public.files if self.public else set())


def read_edition(connection: Connection) -> Edition | None:
    """None if there is no index yet, or only one in another release's format."""
    note = notes.get(connection, "index")
    return _edition(note) if note and note["layout"]["format"] == FORMAT else None


def write_edition(connection: Connection, edition: Edition) -> None:
    notes.put(connection, "index", asdict(edition))


def read_offer(connection: Connection) -> Scope | None:
    """What the server last asked to offer. So the indexer need not share the server's settings."""
    return _scope(notes.get(connection, "offer"))


def write_offer(connection: Connection, scope: Scope | None) -> None:
    notes.put(connection, "offer", scope and asdict(scope))


def _edition(note: dict[str, Any]) -> Edition:
    return Edition(
        note["generation"],
        Layout(**note["layout"]),
        tuple(SegmentFiles(*names) for names in note["segments"]),
        note["dead"],
        tuple(note["numbers"]),
        tuple(note["text_fields"]),
        tuple(note["describers"]),
        _scope(note["scope"]),
        _edition(note["public"]) if note["public"] else None,
    )


def _scope(note: dict[str, Any] | None) -> Scope | None:
    return Scope(tuple(note["sources"])) if note else None
