"""A ranked record as a hit, with the reasons it matched."""

from collections.abc import Iterator, Sequence

from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.sources import Sources
from picmesh_gateway.index.analysis import stems, tokens
from picmesh_gateway.index.rows import searchable_texts
from picmesh_gateway.search.fusion import Scored
from picmesh_gateway.search.ranking import Intent
from picmesh_gateway.views import Hit, summarise


def make_hit(
    record: Record, scored: Scored, intent: Intent, filters: Sequence[str], sources: Sources
) -> Hit:
    why = list(_matching_texts(record, intent, sources))
    if (similarity := scored.similarity) is not None:
        verdict = "content matches" if similarity >= intent.good else "content is a weak match"
        why.append(f"{verdict} ({similarity:.2f})")
    return Hit(
        **summarise(record, sources),
        score=round(scored.score, 5),
        weak=intent.ranks and scored.score < intent.good,
        why=why + [f"passes {written}" for written in filters],
    )


def _matching_texts(record: Record, intent: Intent, sources: Sources) -> Iterator[str]:
    if not (wanted := set(intent.terms.stems)):
        return
    matches: dict[str, dict[str, None]] = {}
    for text in searchable_texts(record, list(sources)):
        if wanted.isdisjoint(stems(tokens(text.value))):
            continue
        for word in text.value.split():
            if not wanted.isdisjoint(stems(tokens(word))):
                matches.setdefault(text.field, {})[word.strip('.,;:!?"()')[:60]] = None
    for field, words in matches.items():
        yield f"{field}: {', '.join(list(words)[:8])}"
