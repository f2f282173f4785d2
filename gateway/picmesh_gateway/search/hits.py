"""A ranked record as a hit, with the reasons it matched."""

from collections.abc import Iterable, Iterator

from picmesh.v1.service_pb2 import Text
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.sources import Sources
from picmesh_gateway.index.texts import IMPLIED, implied_terms, searchable_texts, stems_in
from picmesh_gateway.search.fusion import Scored
from picmesh_gateway.search.planning import Plan
from picmesh_gateway.views import Hit, summarise


def make_hit(
    record: Record, scored: Scored, plan: Plan, sources: Sources, near_copies: int, *, public: bool
) -> Hit:
    why = [scored.reason] if scored.reason else []
    if wanted := set(plan.intent.terms.stems):
        texts = searchable_texts(record, list(sources))
        implied = [Text(field=IMPLIED, value=term) for term in implied_terms(record, texts)]
        why += _matches([*texts, *implied], wanted)
    if (similarity := scored.similarity) is not None and plan.intent.is_stated:
        verdict = "content matches" if similarity >= plan.intent.good else "content is a weak match"
        why.append(f"{verdict} ({similarity:.2f})")
    summary = summarise(record, sources)
    if public:
        summary["locations"] = list(dict.fromkeys(o.shown for o in record.occurrences if o.page))
    return Hit(
        **summary,
        score=round(scored.score, 5),
        weak=scored.weak,
        why=why + [f"passes {written}" for written in plan.filters],
        copies=near_copies + max(len(record.places) - 1, 0),
    )


def _matches(texts: Iterable[Text], wanted: set[str]) -> Iterator[str]:
    found: dict[str, dict[str, None]] = {}
    for text in texts:
        if wanted.isdisjoint(stems_in(text.value)):
            continue
        for word in text.value.split():
            if not wanted.isdisjoint(stems_in(word)):
                found.setdefault(text.field, {})[word.strip('.,;:!?"()')[:60]] = None
    for field, words in found.items():
        yield f"{field}: {', '.join(list(words)[:8])}"
