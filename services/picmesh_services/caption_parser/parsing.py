"""From one text to the things that it speaks of, and the standing of each of its words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from picmesh_services.caption_parser.depiction import Reading, Standing, read, split_credit
from picmesh_services.caption_parser.senses import Supertypes, supertypes
from picmesh_services.caption_parser.tagging import tag
from picmesh_services.caption_parser.words import Part, Word, is_english, sentences

_YEAR = re.compile(r"(?:1[5-9]|20)\d\ds?")
_PERSON = Supertypes(("person",), ("person", "people"))


@dataclass(frozen=True)
class Mention:
    head: str
    phrase: str
    standing: Standing
    supertypes: Supertypes


@dataclass
class Parse:
    mentions: list[Mention] = field(default_factory=list)
    words: list[tuple[str, Standing]] = field(default_factory=list)
    """Each word that carries meaning, in lower case."""


def parse(text: str, *, with_focus: bool = True) -> Parse | None:
    """None if `text` is not in English. A keyword has no focus."""
    found = list(sentences(text))
    words = [word for sentence in found for word in sentence]
    if not is_english(words):
        return None
    context = {form for w in words for form in (w.lower, w.entry.singular, w.entry.infinitive)}
    result = Parse()
    for sentence in found:
        body, credit = split_credit(sentence)
        tag(body)
        readings = read(body, with_focus=with_focus)
        with_focus = with_focus and not body
        result.mentions += (_mention(reading, context) for reading in readings)
        result.words += _standings(body, readings)
        result.words += ((w.lower, Standing.CREDIT) for w in credit if _has_meaning(w))
    return result


def _mention(reading: Reading, context: set[str]) -> Mention:
    phrase = reading.phrase
    if phrase.is_name:
        kinds = _PERSON if phrase.is_person else Supertypes()
    else:
        kinds = supertypes(phrase.entry, context)
        # The keyword "turkey" may be the country, and "bravo" is hardly a hired killer.
        is_odd_person = "person" in kinds.likeliest and phrase.entry.noun == 1
        if phrase.is_bare and (phrase.entry.is_place or is_odd_person):
            kinds = Supertypes(kinds.likeliest)
    return Mention(phrase.noun, phrase.text, reading.standing, kinds)


def _standings(
    sentence: Sequence[Word], readings: Sequence[Reading]
) -> Iterator[tuple[str, Standing]]:
    """A head has its phrase's standing. Its modifiers share a low one only: "a dog collar"."""
    standings: dict[int, Standing] = {}
    for reading in readings:
        standings |= {id(w): min(reading.standing, Standing.NEUTRAL) for w in reading.phrase.words}
        standings |= {id(w): reading.standing for w in reading.phrase.head}
    for word in filter(_has_meaning, sentence):
        otherwise = Standing.MENTIONED if _YEAR.fullmatch(word.lower) else Standing.NEUTRAL
        yield word.lower, standings.get(id(word), otherwise)


def _has_meaning(word: Word) -> bool:
    is_open = word.part in (Part.NOUN, Part.ADJECTIVE, Part.VERB, Part.ADVERB, Part.OPEN)
    return (is_open and word.lower != "©") or word.lower[0].isdigit()
