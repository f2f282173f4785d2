"""The names that can stand before a colon, in one library."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Field
from picmesh_gateway.catalog.services import Known, Registry
from picmesh_gateway.index.edition import Edition
from picmesh_gateway.index.rows import number_column
from picmesh_gateway.index.scope import PUBLIC_TEXTS
from picmesh_gateway.tables.headings import field_name

USUAL_TEXTS = frozenset(
    ["caption", "title", "keywords", "people", "creator", "rights", "place", "camera", "gps"]
)
OWN = frozenset(["date", "size", "in", "site", "like", "sort", "copies"])
_SYNONYMS = {"tag": "keywords", "keyword": "keywords"}


@dataclass(frozen=True)
class Fields:
    """A caption table's column may share its name with a built-in filter. Then either can match."""

    numbers: dict[str, str]
    """The column of each."""
    tags: dict[str, Field]
    texts: frozenset[str]
    interpreters: dict[str, Known]
    """The service that explains each of those tags that has one."""
    own: frozenset[str] = OWN

    @classmethod
    def of(cls, registry: Registry, edition: Edition) -> "Fields":
        declared = [(f, known) for known in registry.values() for f in known.description.fields]
        return cls(
            {name: number_column(name) for name in edition.numbers} | {"size": "size"},
            {field.name: field for field, _ in declared if field.kind != Field.KIND_NUMBER},
            USUAL_TEXTS.union(edition.text_fields) - {"date"},
            {
                field.name: known
                for field, known in declared
                if field.kind == Field.KIND_INTERPRETED
            },
        )

    def public(self) -> "Fields":
        return replace(self, texts=self.texts & PUBLIC_TEXTS, own=OWN - {"in"})

    @property
    def names(self) -> frozenset[str]:
        return self.own.union(self.numbers, self.tags, self.texts)

    def resolve(self, written: str) -> str:
        """The field that `written` names, in any letter case."""
        name = field_name(written)
        if name in self.names:
            return name
        if name in _SYNONYMS:
            return _SYNONYMS[name]
        raise BadInput(
            f"There is no filter called {written}:. {suggestion(name, self.names)} "
            "To search for text that holds a colon, put it in quotes."
        )


def suggestion(written: str, choices: Iterable[str]) -> str:
    listed = sorted(choices)
    if close := get_close_matches(written, listed, n=1):
        return f"Did you mean {close[0]}?"
    return f"Choose from: {', '.join(listed[:40])}{', …' * (len(listed) > 40)}."
