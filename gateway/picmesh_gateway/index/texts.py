"""All the words that a picture is found by."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import urlsplit

from picmesh.locations import UPLOAD, display, parent, within
from picmesh.v1.service_pb2 import Text
from picmesh.words import stems, tokens
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.index.names import with_humps_split

FILE_NAME, FOLDER_NAME, IMPLIED = "file name", "folder", "implied"


def searchable_texts(record: Record, sources: Sequence[str]) -> list[Text]:
    """The record's texts, and the names of its files and folders."""
    names: dict[tuple[str, str], None] = {}
    for occurrence in record.occurrences:
        *folders, file = relative_parts(occurrence, sources)
        names[FILE_NAME, with_humps_split(file)] = None
        names |= {(FOLDER_NAME, with_humps_split(folder)): None for folder in folders}
    return [*record.texts, *(Text(field=field, value=value) for field, value in names)]


def implied_terms(record: Record, texts: Iterable[Text]) -> list[str]:
    """What services add to `texts`, such as "aircraft" where these say "helicopter"."""
    terms = [term.text for stored in record.results.values() for term in stored.output.terms]
    written = {stem for text in texts for stem in stems_in(text.value)} if terms else set()
    return [term for term in terms if not written.issuperset(stems_in(term))]


def stems_in(text: str) -> Sequence[str]:
    return _stems_in_short(text) if len(text) < 40 else stems(tokens(text))


@lru_cache(maxsize=1 << 14)
def _stems_in_short(text: str) -> Sequence[str]:
    return stems(tokens(text))


def relative_parts(occurrence: Occurrence, sources: Sequence[str]) -> list[str]:
    """The path from the source down, its own name included. "/home/me" describes no picture."""
    location = occurrence.location
    if occurrence.page:
        return display(urlsplit(occurrence.place).path.lstrip("/")).split("/")
    source = next((source for source in sources if within(location, source)), None)
    inside = location.removeprefix(parent(source) + "/" if source else UPLOAD)
    return display(inside).split("/")
