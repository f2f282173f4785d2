"""A record as a row of the index. Pure: the same record always gives the same row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC
from functools import lru_cache
from itertools import accumulate, starmap
from typing import NamedTuple
from urllib.parse import urlsplit

from picmesh.locations import display
from picmesh.v1.service_pb2 import Field, Term
from picmesh.words import fold, stems, tokens
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.services import Registry
from picmesh_gateway.combiner.on_demand import vector_giver
from picmesh_gateway.dates import parse_moment, parse_period
from picmesh_gateway.index.names import names_in
from picmesh_gateway.index.natural_order import natural_key
from picmesh_gateway.index.texts import (
    FILE_NAME,
    implied_terms,
    relative_parts,
    searchable_texts,
    stems_in,
)

FORMAT = 4
"""Raise it when rows or their tokens change. Every index is then rebuilt from its catalog."""

HAS_VECTOR, HAS_COPIES, LESSER_COPY = "?vector", "?copies", "?lesser"
LENGTH, GROUP = "length", "group"
VALUE_MARK = "\x1f"
MAX_VALUE_CHARACTERS = 200
# These would match by accident, and only filters reach them.
_NOT_WORDS = {"gps", "date", "usage"}


@dataclass(frozen=True)
class Layout:
    """What an index was made for. It holds the vectors of one space only."""

    format: int
    space: str
    dimensions: int

    @classmethod
    def for_services(cls, registry: Registry) -> "Layout":
        giver = vector_giver(registry)
        if giver is None:
            return cls(FORMAT, "", 1)
        return cls(FORMAT, giver.description.space.name, giver.description.space.dimensions)


@dataclass(frozen=True)
class Row:
    id: str
    # Tokens in their order, with "|" between one text and the next.
    words: list[str]
    """As written, for phrases."""
    stems: list[str]
    """For BM25 and negation."""
    fielded: list[str]
    """As field:stem, for filters on one field."""
    names: set[str]
    """Whole names and catalogue numbers."""
    weights: dict[str, int]
    """In hundredths, for the stems that a service has weighed."""
    tags: set[str]
    shown: set[str]
    """A field, `VALUE_MARK` and a value, to count by."""
    order: list[str]
    """The same with the `natural_key` of each field's first value, to sort by."""
    place: str
    numbers: dict[str, float]
    vector: bytes | None


def number_column(field: str) -> str:
    return f"number_{field}"


def number_fields(registry: Registry) -> list[str]:
    fields = (field for known in registry.values() for field in known.description.fields)
    return sorted({field.name for field in fields if field.kind == Field.KIND_NUMBER})


@lru_cache(maxsize=1 << 14)
def tag(field: str, value: str) -> str:
    return f"{field}:{fold(value)}"


def presence(field: str) -> str:
    """The tag of every picture that has some value under `field`."""
    return f"*{field}"


def fielded(field: str, words: Iterable[str]) -> list[str]:
    return [f"{field}:{word}" for word in words]


def make_row(record: Record, sources: Sequence[str], layout: Layout) -> Row:
    outputs = [stored.output for stored in record.results.values()]
    texts = searchable_texts(record, sources)
    analysed = [_analyse(text.field, text.value) for text in texts]
    stemmed = [stem for each in analysed for stem in each.stems]
    stemmed += (stem for term in implied_terms(record, texts) for stem in stems_in(term))
    labels = [(label.field, label.value) for output in outputs for label in output.tags]
    public = (label for label in labels if not label[0].startswith("_"))
    written = ((text.field, text.value) for text in record.texts)
    shown = [(field, value[:MAX_VALUE_CHARACTERS]) for field, value in (*written, *public)]
    first = dict(reversed(shown))
    given = record.vector(layout.space)
    vector = given.values if given and len(given.values) == 2 * layout.dimensions else None
    numbers = {number_column(name): value for o in outputs for name, value in o.numbers.items()}
    numbers |= {"size": record.size, LENGTH: len(stemmed), **_dates(record.values("date"))}
    if record.best_copy:
        numbers[GROUP] = int(record.best_copy[:13], 16)  # as many bits as a float holds
    return Row(
        record.id,
        [word for each in analysed for word in each.words],
        stemmed,
        fielded=[stem for each in analysed for stem in each.fielded],
        names={name for each in analysed for name in each.names},
        weights=_weights(term for output in outputs for term in output.terms),
        tags={
            *starmap(tag, labels),
            *map(presence, first),
            *_folder_tags(record, sources),
            *(tag("site", site) for site in _sites(record)),
            *([HAS_VECTOR] if vector else []),
            *([HAS_COPIES] if record.best_copy else []),
            *([LESSER_COPY] if record.best_copy not in (None, record.id) else []),
        },
        shown={field + VALUE_MARK + value for field, value in shown},
        order=[field + VALUE_MARK + natural_key(value) for field, value in first.items()],
        place=f"{fold(display(record.occurrences[0].location))} {record.part:05} {record.id[:8]}",
        numbers=numbers,
        vector=vector,
    )


def _weights(terms: Iterable[Term]) -> dict[str, int]:
    heaviest: dict[str, int] = {}
    for term in terms:
        for stem in stems_in(term.text):
            heaviest[stem] = max(heaviest.get(stem, 0), round(100 * min(max(0, term.weight), 2)))
    return heaviest


class _Analysed(NamedTuple):
    """What one text adds to these fields of a `Row`."""

    fielded: Sequence[str]
    words: Sequence[str] = ()
    stems: Sequence[str] = ()
    names: Sequence[str] = ()


@lru_cache(maxsize=256)  # neighbouring pictures share folders, creators and pages
def _analyse(field: str, value: str) -> _Analysed:
    words = tokens(value)
    stemmed = stems(words)
    filed = [*fielded(field, stemmed), "|"]
    if field in _NOT_WORDS:
        return _Analysed(filed)
    naming = (value.rpartition(".")[0] or value) if field == FILE_NAME else value
    return _Analysed(filed, [*words, "|"], [*stemmed, "|"], list(names_in(naming)))


def _folder_tags(record: Record, sources: Sequence[str]) -> Iterator[str]:
    """Every way to name a folder above the picture: in full, or by a stretch of its source."""
    for occurrence in record.occurrences:
        paths = [display(occurrence.folder).split("/")] if occurrence.folder else []
        folders = relative_parts(occurrence, sources)[:-1][-16:]
        paths += (folders[start:] for start in range(len(folders)))
        yield from (tag("in", name) for path in paths for name in _prefixes(path) if name)


def _sites(record: Record) -> Iterator[str]:
    """The host of each page that shows the picture, with and without its port, and its domains."""
    for page in (urlsplit(o.page) for o in record.occurrences if o.page):
        names = (page.hostname or "").split(".")
        yield from ("*", page.netloc, *(".".join(names[start:]) for start in range(len(names))))


def _prefixes(parts: Sequence[str]) -> Iterator[str]:
    return accumulate(parts, "{}/{}".format)


def _dates(written: Iterable[str]) -> dict[str, float]:
    """From the first date that can be read: a catalogue's 1911 goes before the scanner's clock."""
    for text in written:
        if (period := parse_period(text)) and (moment := parse_moment(text)):
            return {
                "first_day": period.first.toordinal(),
                "last_day": period.last.toordinal(),
                "moment": moment.replace(tzinfo=UTC).timestamp(),
                "year": moment.year,
            }
    return {}
