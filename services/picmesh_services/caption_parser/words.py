"""A text as sentences of words, each with its part of speech."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from picmesh.people import TITLES
from picmesh_services.caption_parser.lexicon import Entry, look_up


class Part(Enum):
    NOUN = auto()
    ADJECTIVE = auto()
    VERB = auto()
    ADVERB = auto()
    NUMBER = auto()
    DETERMINER = auto()
    POSSESSIVE = auto()
    PREPOSITION = auto()
    AND = auto()
    LINK = auto()
    """Opens a clause: "while", "who"."""
    PRONOUN = auto()
    AUXILIARY = auto()
    STOP = auto()
    """Punctuation that ends a clause but not the sentence."""
    OPEN = auto()
    """A noun, adjective, verb or adverb, until its neighbours have said which."""


_CLOSED = {
    word: part
    for part, words in {
        Part.DETERMINER: "a an the this these those some any each every another other several many "
        "few both all no his her its their my our your various multiple such",
        Part.NUMBER: "one two three four five six seven eight nine ten eleven twelve twenty",
        Part.POSSESSIVE: "'s '",
        Part.PREPOSITION: "aboard about above across after against along alongside amid amidst "
        "among amongst around at atop before behind below beneath beside between beyond by circa "
        "despite down during except for from in inside into like minus near next of off on onto "
        "out outside over past sans since through throughout to toward towards under underneath "
        "until up upon via with within without",
        Part.AND: "and or nor & , + /",
        Part.LINK: "as because but if so that though although when where whereas which while "
        "whilst who whom whose",
        Part.PRONOUN: "i me we us you he him she it they them there here someone somebody "
        "something anything nothing everyone itself himself herself themselves others",
        Part.AUXILIARY: "am is are was were be been being has have had do does did will would "
        "could should must",
        Part.ADVERB: "not never very just also still together away too then now almost",
        Part.STOP: "; : ( ) [ ] | - – — •",
    }.items()
    for word in words.split()
}
# The commonest words of the languages whose other words might pass for English: "chat", "Boot".
_FOREIGN = frozenset(
    "der die das und ein eine einem einer im mit auf dem den vor bei le la les un une des du et "  # noqa: SIM905
    "sur dans au aux avec el los las una y en con del por sobre il di della nel sul che um uma "
    "na em com het een van op met och på ett av og".split()
)
_SHARED = frozenset({"a", "an", "in", "i", "me", "was", "so", "do", "on", "no", "as", "am"})
_ABBREVIATIONS = TITLES - {"miss", "king", "queen", "lady"} | {"st", "mt", "ft", "jr", "ca", "vs"}
_TOKEN = re.compile(
    r"f/a-\d+|\d+(?:[.,:/]\d+)+|[^\W_]+(?:-[^\W_]+|'(?!s\b)[^\W\d_]+)*|'s\b|(?<=s)'|[.!?\n©]"
    r"|[,&+/;:()\[\]|•–—-]",
    re.IGNORECASE,
)
_ENOUGH_KNOWN = 0.6


@dataclass(slots=True)
class Word:
    written: str
    lower: str
    entry: Entry
    part: Part

    @property
    def is_capitalised(self) -> bool:
        return self.written[0].isupper()

    @property
    def is_plural(self) -> bool:
        return self.entry.singular != self.lower or self.lower in ("people", "police", "cattle")

    @property
    def ending(self) -> str:
        """As a verb: "ing", "s", "ed" for any past form, or "" for the infinitive."""
        if self.entry.infinitive == self.lower:
            return ""
        return next((end for end in ("ing", "s") if self.lower.endswith(end)), "ed")


def sentences(text: str) -> Iterator[list[Word]]:
    """With the parts of speech that need no context. The others are `Part.OPEN`."""
    sentence: list[Word] = []
    for token in [*_TOKEN.findall(text.replace("’", "'")), "\n"]:
        if token not in ".!?\n":
            sentence.append(_word(token))
        elif sentence and not (token == "." and _is_abbreviation(sentence[-1])):
            yield sentence
            sentence = []


def is_english(words: Sequence[Word]) -> bool:
    """Judged by its function words or, where they are too few, by how many words are known."""
    spelt = [word for word in words if word.lower.isalpha()]
    native = sum(word.part is not Part.OPEN and word.lower not in _SHARED for word in spelt)
    foreign = sum(word.lower in _FOREIGN for word in spelt)
    if native != foreign:
        return native > foreign
    # A name belongs to no language, but a script does.
    telling = [
        w for w in spelt if _looks_english(w) or not (w.is_capitalised and w.lower.isascii())
    ]
    return sum(map(_looks_english, telling)) >= _ENOUGH_KNOWN * len(telling)


def _looks_english(word: Word) -> bool:
    return word.part is not Part.OPEN or word.entry.is_known or word.lower.endswith("ing")


def _word(written: str) -> Word:
    lower = written.lower()
    entry = look_up(lower)
    if lower[0].isdigit():
        return Word(written, lower, entry, Part.NUMBER)
    if (
        "-" in lower[1:]
        and not entry.is_known
        and (spaced := look_up(lower.replace("-", " "))).noun
    ):
        entry = spaced
    return Word(written, lower, entry, _CLOSED.get(lower, Part.OPEN))


def _is_abbreviation(word: Word) -> bool:
    return word.is_capitalised and (len(word.lower) == 1 or word.lower in _ABBREVIATIONS)
