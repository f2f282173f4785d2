"""What visitors may see: some sources, and of their pictures only what is harmless to show.

They search an index of their own, made from the narrowed records. Hiding words in the answer would
not do, because whether a picture is found at all can spell out a path or a note, guess by guess.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from picmesh.locations import UPLOAD, within
from picmesh.urls import is_web
from picmesh.v1.service_pb2 import Output, Text
from picmesh.words import stems, tokens
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.crawl.boundaries import is_under, key_of

# What describes a picture, as against where it is kept, where it was taken, or a table's notes.
_DESCRIPTIONS = frozenset(["caption", "title", "keywords", "creator", "rights", "date", "text"])
PUBLIC_TEXTS = _DESCRIPTIONS.union(
    ["alt", "link_text", "heading", "page_title", "file_name", "usage"]
)
_IMPLY_NOTHING = ("gps", "camera")


@dataclass(frozen=True)
class Scope:
    sources: tuple[str, ...]
    """Locations of folders or S3 prefixes, and URLs of folders on the web."""

    def shows(self, record: Record) -> bool:
        return record.searchable and any(map(self._admits, record.occurrences))

    def _admits(self, occurrence: Occurrence) -> bool:
        if occurrence.page:
            return is_under(occurrence.page, self._site_keys)
        return any(within(occurrence.location, source) for source in self.sources)

    def narrow(self, record: Record) -> Record:
        """The record as if the picture had been found nowhere else, and had no other words."""
        narrowed = replace(
            record,
            occurrences=[_unplaced(each) for each in record.occurrences if self._admits(each)],
            table_texts=_public(record.table_texts),
            edits={field: _public(texts) for field, texts in record.edits.items()},
            results={
                name: replace(stored, output=_with_public_texts(stored.output))
                for name, stored in record.results.items()
            },
        )
        if narrowed.occurrences and _words(record.texts) != (kept := _words(narrowed.texts)):
            # A service's terms repeat the hidden words, and what those imply.
            for output in (stored.output for stored in narrowed.results.values()):
                terms = [t for t in output.terms if kept.issuperset(stems(tokens(t.text)))]
                output.ClearField("terms")
                output.terms.extend(terms)
        return narrowed

    @cached_property
    def _site_keys(self) -> frozenset[str]:
        return frozenset(key_of(source) for source in self.sources if is_web(source))


def _unplaced(occurrence: Occurrence) -> Occurrence:
    """A page and all that it says are public. A path is not."""
    if occurrence.page:
        return occurrence
    return Occurrence(UPLOAD, file_id=occurrence.file_id, texts=_public(occurrence.texts))


def _public(texts: Iterable[Text]) -> list[Text]:
    return [text for text in texts if text.field in _DESCRIPTIONS]


def _with_public_texts(output: Output) -> Output:
    copy = Output()
    copy.CopyFrom(output)
    copy.ClearField("texts")
    copy.texts.extend(_public(output.texts))
    return copy


def _words(texts: Iterable[Text]) -> set[str]:
    values = (text.value for text in texts if text.field not in _IMPLY_NOTHING)
    return set(stems(tokens(" ".join(values))))
