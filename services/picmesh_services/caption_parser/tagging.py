"""Decides which words are nouns, from WordNet's counts and the words on either side.

Captions have a small grammar: a noun phrase, perhaps a verb, and more noun phrases. So one pass
from the left is enough, and the only hard case is the word after a noun: "a dog runs", "dog toys".
"""

from collections.abc import Sequence

from picmesh_services.caption_parser.lexicon import look_up
from picmesh_services.caption_parser.words import Part, Word

_SINGULAR = frozenset({"a", "an", "one", "another", "each", "every", "this"})
_BEFORE_NOUNS = (Part.DETERMINER, Part.NUMBER, Part.POSSESSIVE, Part.ADJECTIVE)
_BEGINS_OBJECT = (Part.DETERMINER, Part.PRONOUN, Part.NUMBER)
# WordNet counts every use of "build" for "building", which in a caption is rarely the verb.
_NOUNS_IN_ING = frozenset(
    "building ceiling clothing railing painting drawing awning wedding evening morning landing "  # noqa: SIM905
    "clearing crossing opening icing frosting topping lighting siding bedding".split()
)


def tag(sentence: Sequence[Word]) -> None:
    """Give every `Part.OPEN` word its part of speech."""
    has_verb = False  # whether this clause has had its finite verb
    is_singular = False  # whether this noun phrase began with a word such as "a"
    for at, word in enumerate(sentence):
        before = sentence[at - 1] if at else None
        after = sentence[at + 1] if at + 1 < len(sentence) else None
        if word.part is Part.OPEN:
            verb = word.entry.verb and _is_verb(word, before, after, has_verb, is_singular)
            word.part = Part.VERB if verb else _nominal(word, before, after)
        if word.part is Part.AUXILIARY or (word.part is Part.VERB and word.ending in ("", "s")):
            has_verb = True
        elif word.part in (Part.LINK, Part.STOP):
            has_verb = False
        if word.part not in (Part.NOUN, Part.ADJECTIVE, Part.ADVERB):
            is_singular = word.lower in _SINGULAR


def _is_verb(
    word: Word, before: Word | None, after: Word | None, has_verb: bool, is_singular: bool
) -> bool:
    entry = word.entry
    takes_object = after is not None and after.part in _BEGINS_OBJECT
    if word.is_capitalised and after and after.lower[0].isdigit():
        return False  # "March 1921"
    if before and before.part in _BEFORE_NOUNS:
        # But "a man in red runs", and "the other watches".
        ends_phrase = before.part is not Part.ADJECTIVE and before.lower in ("other", "another")
        return (ends_phrase or before.part is Part.NUMBER) and _is_likelier_verb(word, 4)
    if word.ending in ("ing", "ed"):
        return _is_participle(word, before, after)
    if not (entry.noun or entry.adjective or entry.adverb):
        return True
    if before is None:
        return takes_object and not word.ending and _is_likelier_verb(word)
    if before.part is Part.NOUN:
        return takes_object or _is_predicate(word, before, after, has_verb, is_singular)
    if before.part in (Part.PRONOUN, Part.LINK, Part.AND, Part.ADVERB) or before.lower == "to":
        agrees = before.lower != "to" or not word.ending
        return takes_object or (agrees and _is_likelier_verb(word, 2))
    return False


def _is_participle(word: Word, before: Word | None, after: Word | None) -> bool:
    if after and after.part in _BEGINS_OBJECT:
        return True
    if word.lower in _NOUNS_IN_ING:
        return before is not None and before.part is Part.AUXILIARY
    if after and _is_compound(word, after):
        return False
    modifies = after is not None and after.part is Part.OPEN
    if before is None or before.part in (Part.PREPOSITION, Part.VERB, Part.STOP):
        # "With folded arms", but "for generating power".
        return not (modifies and (word.ending == "ed" or before is None))
    return word.ending == "ing" or _is_likelier_verb(word)


def _is_predicate(
    word: Word, noun: Word, after: Word | None, has_verb: bool, is_singular: bool
) -> bool:
    """Whether `word` is the verb of the `noun` before it, rather than the end of its phrase."""
    if after and after.part is Part.AUXILIARY:
        return False
    if word.ending == "s" and is_singular:
        return True
    if _is_compound(noun, word):
        return False
    if word.ending == "s":
        return _is_likelier_verb(word, 4 if has_verb else 1)
    return noun.is_plural or (not has_verb and after is not None and _is_likelier_verb(word, 3))


def _is_likelier_verb(word: Word, odds: float = 1) -> bool:
    entry = word.entry
    return entry.verb > odds * (entry.noun + entry.adjective + entry.adverb)


def _is_compound(first: Word, second: Word) -> bool:
    return bool(look_up(f"{first.lower} {second.lower}").senses)


def _nominal(word: Word, before: Word | None, after: Word | None) -> Part:
    entry = word.entry
    goes_on = after is not None and (after.part is Part.OPEN or after.lower in ("and", ","))
    in_phrase = before is not None and before.part in _BEFORE_NOUNS
    if entry.adverb > entry.noun + entry.adjective and not (in_phrase and entry.noun):
        return Part.ADVERB
    if not entry.is_known:
        return Part.ADJECTIVE if word.lower.endswith(("ed", "ing")) and goes_on else Part.NOUN
    if not entry.noun:
        return Part.ADJECTIVE
    if before is not None and before.is_capitalised and word.is_capitalised:
        return Part.NOUN  # "Bob Brown and ..."
    if entry.adjective >= entry.noun and goes_on and not _ends_phrase(after):
        return Part.ADJECTIVE
    is_predicate = before is not None and before.part is Part.AUXILIARY and entry.adjective
    return Part.ADJECTIVE if is_predicate else Part.NOUN


def _ends_phrase(word: Word | None) -> bool:
    """Whether `word` is surely a verb, so that "red" is a noun in "a man in red holding a flag"."""
    return bool(
        word and word.ending and word.lower not in _NOUNS_IN_ING and _is_likelier_verb(word, 8)
    )
