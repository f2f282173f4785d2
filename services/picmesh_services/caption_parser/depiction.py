"""Which noun phrases are depicted, and which are the linguistic focus.

After Rowe and Frew, "Automatic classification of objects in captioned depictive photographs for
retrieval", sections 1 and 3.3. The focus is the subject of the first sentence. Other things are
depicted unless the words that lead to them say otherwise.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from picmesh_services.caption_parser.phrases import Phrase, chunks
from picmesh_services.caption_parser.words import Part, Word


class Standing(IntEnum):
    """How surely a text puts something in the picture."""

    ABSENT = 0
    """The text says that it is not there."""
    CREDIT = 1
    MENTIONED = 2
    NEUTRAL = 3
    """It has no shape of its own, but may well be what the picture shows: "a wedding"."""
    DEPICTED = 4
    FOCUS = 5


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})".replace("_", " ")


_PICTURE = (
    "photo photograph picture image view shot snapshot close-up closeup portrait scene detail "
    "panorama illustration"
)
# What follows "of" is the real head after these, and after a shapeless noun: "the top of a hill".
_TRANSPARENT = frozenset(
    f"{_PICTURE} group pair couple bunch crowd team pack herd flock pile stack piece slice line "
    "body set lot silhouette".split()
)
_TAKEN = _any("taken seen viewed photographed shot pictured captured looking")
_TIMES = frozenset(
    "january february march april may june july august september october november december monday "  # noqa: SIM905
    "tuesday wednesday thursday friday saturday sunday".split()
)
_OUT_OF_FRAME = re.compile(rf"\b(?:not {_any('shown pictured visible')}|out of (?:the )?frame)\b")

# Each pattern is matched against the end of the words before a phrase. Those of the first kind hold
# for that phrase and the ones joined to it by "of" or "and", the others to the end of the clause.
_FOR_PHRASE = [
    (Standing.ABSENT, _any("without sans minus except lacking lacks instead_of rather_than")),
    (Standing.ABSENT, r"(?:not|never|no longer|\w+n't)(?: \w+ing)?|(?:is|are) missing"),
    (Standing.MENTIONED, rf"(?:{_any(_PICTURE)}s?(?: of [^,;]+)?|{_TAKEN}(?: \w+)?) from(?: \w+)?"),
    (Standing.CREDIT, rf"{_any('taken shot photographed captured scanned')} (?:with|on|using)"),
    (Standing.MENTIONED, _any("like resembling about since until circa")),
    (Standing.MENTIONED, rf"{_any('named_after in_honou?r_of in_memory_of in_search_of')}"),
    (Standing.MENTIONED, r"(?:(?:wait|look|search|prepar|leav)\w*|head(?:ed|ing)|bound|used) for"),
    (Standing.MENTIONED, r"(?:en route|on (?:the|\w+) way) to|await\w*|former\w*|site of"),
]
_FOR_CLAUSE = [
    (Standing.MENTIONED, r"for \w+ing|(?:used|designed|built|intended|meant) (?:\w+ )?to \w+"),
    (Standing.MENTIONED, r"(?:before|after) (?:\w+ing|he|she|it|they)(?: \w+){0,2}"),
    (Standing.MENTIONED, r"(?:will|would|later|once)(?: \w+){0,2}"),
]
_RULES = [
    (standing, re.compile(rf"\b(?:{pattern}) $"), rules is _FOR_CLAUSE)
    for rules in (_FOR_PHRASE, _FOR_CLAUSE)
    for standing, pattern in rules
]
_CREDIT = re.compile(
    rf"(?:{_any(f'{_PICTURE} photography photographed taken scanned donated uploaded')}s? by"
    r"|(?:photo |image )?(?:courtesy|credit ?:|copyright)|(?:photo|photographer|source) :|©) "
)
_TO_THE_LENS = re.compile(r"\b(?:at|for|to|towards?|into|from|fac\w+) $")
_PLACING = frozenset({"in", "at", "near", "from", "to", "over", "outside", "across", "on"})
_INTRODUCES = re.compile(r"(?:^|[,:–—-]|'s|\b(?:of|and|(?:show|depict|featur)\w*))$")
_LOOK_BACK = 60  # characters


@dataclass(frozen=True)
class Reading:
    phrase: Phrase
    standing: Standing


@dataclass
class _Scope:
    """What the words so far say of the next phrase."""

    before: str = ""
    between: list[Word] = field(default_factory=list)
    """The words since the last phrase."""
    phrase: Standing | None = None
    clause: Standing | None = None

    def passes(self, word: Word) -> None:
        self.before += f"{word.lower} "
        self.between.append(word)
        if word.lower not in ("of", "and", "or", "nor", "'s"):
            self.phrase = None
        if word.part is Part.STOP or word.lower in (",", "while", "as", "but"):
            self.clause = None

    def reaches(self, phrase: Phrase) -> Standing | None:
        """The standing to which the context limits `phrase`, if it does."""
        recent = self.before[-_LOOK_BACK:]
        for standing, pattern, lasts in _RULES:
            if pattern.search(recent):
                self.phrase, self.clause = standing, standing if lasts else self.clause
                break
        if phrase.words[0].lower == "no":
            self.phrase = Standing.ABSENT
        if phrase.noun in ("camera", "viewer", "lens") and _TO_THE_LENS.search(recent):
            self.phrase = Standing.MENTIONED if phrase.words[0].lower == "the" else self.phrase
        self.before += "".join(f"{word.lower} " for word in phrase.words)
        return self.clause if self.phrase is None else self.phrase


def split_credit(sentence: Sequence[Word]) -> tuple[Sequence[Word], Sequence[Word]]:
    """The words before a credit such as "photo by ...", and those from there on."""
    text = "".join(f" {word.lower}" for word in sentence) + " "
    found = next((m for m in _CREDIT.finditer(text) if text[m.start() - 1] == " "), None)
    at = text.count(" ", 0, found.start()) - 1 if found else len(sentence)
    return sentence[:at], sentence[at:]


def read(sentence: Sequence[Word], *, with_focus: bool) -> list[Reading]:
    """The standing of each noun phrase in a tagged sentence."""
    parts = list(chunks(sentence))
    readings, links = [], []
    scope = _Scope()
    for at, part in enumerate(parts):
        if isinstance(part, Word):
            scope.passes(part)
            continue
        link = " ".join(word.lower for word in scope.between)
        limit = Standing.ABSENT if _is_out_of_frame(parts[at + 1 : at + 7]) else scope.reaches(part)
        own = _own_standing(part, link, _is_followed_by(parts, at))
        readings.append(Reading(part, own if limit is None else min(own, limit)))
        links.append(link)
        scope.between.clear()
    if with_focus:
        # "With the sun behind him, a man rows."
        is_fronted = bool(sentence) and sentence[0].part in (Part.PREPOSITION, Part.LINK)
        start = next((at for at, link in enumerate(links) if is_fronted and "," in link), 0)
        for at in list(_subject(readings, links, start)):
            readings[at] = Reading(readings[at].phrase, Standing.FOCUS)
    return readings


def _own_standing(phrase: Phrase, link: str, following: str) -> Standing:
    noun = phrase.noun
    if noun in _TIMES and phrase.head[0].is_capitalised:
        return Standing.MENTIONED
    if phrase.is_name:
        is_placed = link.rpartition(" ")[2] in _PLACING and not link.endswith("next to")
        if phrase.is_person and not is_placed:
            return Standing.DEPICTED
        # In "Mount Fuji at dawn" the place is the subject; in "a bus in Tokyo" it is not.
        return Standing.MENTIONED if is_placed or link == "," else Standing.NEUTRAL
    if noun in _TRANSPARENT and (following in ("of", "from", "show") or noun in _PICTURE.split()):
        return Standing.NEUTRAL
    if phrase.is_bare and _is_seldom_a_thing(phrase.head[-1], is_alone=not link and not following):
        return Standing.NEUTRAL
    visible = sum(share for _, share in phrase.entry.senses)
    is_unknown = not phrase.entry.is_known and phrase.words[0].part in (
        Part.DETERMINER,
        Part.NUMBER,
    )
    return Standing.DEPICTED if visible >= 0.4 or is_unknown else Standing.NEUTRAL


def _is_seldom_a_thing(word: Word, *, is_alone: bool) -> bool:
    """WordNet has "the free", "a lovely" and "a dive", but the keywords seldom mean those."""
    entry = word.entry
    return entry.adjective > entry.noun or (
        is_alone and not word.is_plural and entry.verb > 2 * entry.noun
    )


def _is_followed_by(parts: Sequence[Phrase | Word], at: int) -> str:
    following = parts[at + 1] if at + 1 < len(parts) else None
    return following.entry.infinitive if isinstance(following, Word) else ""


def _is_out_of_frame(following: Sequence[Phrase | Word]) -> bool:
    """As in "the driver (not shown)"."""
    if not any(isinstance(part, Word) and part.lower in ("not", "out") for part in following[:2]):
        return False
    text = " ".join(p.lower if isinstance(p, Word) else p.text.lower() for p in following)
    return bool(_OUT_OF_FRAME.search(text))


def _subject(readings: Sequence[Reading], links: Sequence[str], start: int) -> Iterator[int]:
    """The first depicted phrase from `start` on, and those that are listed with it."""
    depicted = (at for at, r in enumerate(readings) if r.standing is Standing.DEPICTED)
    first = next((at for at in depicted if at >= start), None)
    # In "a wedding at the church", the subject has no shape and the church is only its setting.
    if first is None or (first > start and not _INTRODUCES.search(links[first])):
        return
    yield first
    for at in range(first + 1, len(readings)):
        if links[at] not in ("and", ",", ", and", "&", "'s", "'"):
            return
        if readings[at].standing is Standing.DEPICTED:
            yield at
