"""How much each word counts for a picture: by where it was written, and by what was said of it.

The first is from Swain, Frankel and Athitsos, "WebSeer", sections 3.1 and 4.
"""

from collections.abc import Iterable, Iterator

from picmesh.words import STOP_WORDS, stems, tokens
from picmesh_services.caption_parser.depiction import Standing
from picmesh_services.caption_parser.parsing import Parse

WRITTEN = {
    Standing.FOCUS: 1.5,
    Standing.DEPICTED: 1.25,
    Standing.NEUTRAL: 1.0,
    Standing.MENTIONED: 0.6,
    Standing.CREDIT: 0.4,
    Standing.ABSENT: 0.1,
}
# Below any depicted word and above any mentioned one. What is not depicted implies nothing.
IMPLIED = {Standing.FOCUS: 0.9, Standing.DEPICTED: 0.75}


def parsed_terms(parse: Parse) -> Iterator[tuple[str, float]]:
    yield from ((word, WRITTEN[standing]) for word, standing in parse.words)
    for mention in parse.mentions:
        if weight := IMPLIED.get(mention.standing):
            # With the singular, which a stemmer cannot find for "geese" or "women".
            names = (mention.head, *mention.supertypes.searchable)
            yield from ((name, weight) for name in names)


def heaviest(terms: Iterable[tuple[str, float]]) -> dict[str, float]:
    """The greatest weight of each word, under one of its spellings.

    The paper sums a word's weights. Here BM25 already counts its repeats.
    """
    best: dict[str, tuple[str, float]] = {}
    for text, weight in terms:
        words = [word for word in tokens(text) if word not in STOP_WORDS]
        for word, stem in zip(words, stems(words), strict=True):
            if stem not in best or weight > best[stem][1]:
                best[stem] = word, weight
    return dict(best.values())
