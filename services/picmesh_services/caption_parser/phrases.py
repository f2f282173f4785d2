"""Noun phrases, and the head of each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from picmesh.people import opens_a_name
from picmesh_services.caption_parser.lexicon import Entry, look_up
from picmesh_services.caption_parser.words import Part, Word

_LONGEST_COMPOUND = 3
_OPENERS = (Part.DETERMINER, Part.NUMBER)
_MEMBERS = (*_OPENERS, Part.ADJECTIVE, Part.NOUN)
_COLOURS = frozenset({"black", "blue", "brown", "gray", "green", "grey", "red", "white", "yellow"})


@dataclass(frozen=True)
class Phrase:
    words: Sequence[Word]
    head: Sequence[Word]
    """Its last noun, with the words that make a compound or a name of it."""
    entry: Entry
    """The head's."""
    is_name: bool

    @property
    def text(self) -> str:
        return " ".join(word.written for word in self.words).replace(" ,", ",")

    @property
    def noun(self) -> str:
        return _joined(self.head) if self.is_name else self.entry.singular

    @property
    def is_bare(self) -> bool:
        """Whether it is its head alone, like a keyword, with nothing to show that it is a noun."""
        return len(self.words) == len(self.head)

    @property
    def is_person(self) -> bool:
        """Whether it is a name, and a person's."""
        return self.is_name and not self.entry.is_place and opens_a_name(self.head[0].lower)


def chunks(sentence: Sequence[Word]) -> Iterator[Phrase | Word]:
    """A tagged sentence as its noun phrases and the words between them."""
    in_title_case = all(
        word.is_capitalised for word in sentence if word.part in (Part.NOUN, Part.ADJECTIVE)
    ) and not any(word.part is Part.VERB and not word.is_capitalised for word in sentence)
    start = 0
    while start < len(sentence):
        end = _end_of_phrase(sentence, start)
        if end == start:
            yield sentence[start]
        else:
            yield _phrase(sentence[start:end], opens=start == 0, in_title_case=in_title_case)
        start = max(end, start + 1)


def _end_of_phrase(sentence: Sequence[Word], start: int) -> int:
    """Just past the last noun of the phrase that begins at `start`, or `start` if none does."""
    end = start
    if sentence[start].part not in _MEMBERS:
        return end
    for at, word in enumerate(sentence[start:], start):
        opens_another = (
            word.part in _OPENERS and at > start and sentence[at - 1].part not in _OPENERS
        )
        is_model = at == end > start and word.lower.isdigit() and sentence[at - 1].is_capitalised
        if word.part is Part.NOUN or (is_model and len(word.lower) < 4):  # "Falcon 9"
            end = at + 1
        elif end > start and word.part is not Part.ADJECTIVE:
            break
        elif word.part is Part.AND:  # "a black and white dog"
            if sentence[at - 1].part is not Part.ADJECTIVE:
                break
        elif word.part not in (*_MEMBERS, Part.ADVERB) or opens_another:
            break
    return end


def _phrase(words: Sequence[Word], *, opens: bool, in_title_case: bool) -> Phrase:
    head, entry = _head(words)
    capitals = list(takewhile(_could_be_in_name, reversed(words)))[::-1]
    if capitals and _is_name(words, capitals, head, entry, opens or in_title_case):
        return Phrase(words, capitals, look_up(_joined(capitals)), is_name=True)
    return Phrase(words, head, entry, is_name=False)


def _head(words: Sequence[Word]) -> tuple[Sequence[Word], Entry]:
    last = words[-1].entry
    for length in range(min(_LONGEST_COMPOUND, len(words)), 1, -1):
        head = words[-length:]
        entry = look_up(_joined(head))
        # A "brown bear" is a kind of bear, but a "yellow jacket" is seldom a wasp.
        is_literal = head[0].lower in _COLOURS and not any(
            last.singular in sense.names for sense, _ in entry.senses
        )
        if (
            (entry.noun or (entry.is_place and head[0].is_capitalised))
            and not is_literal
            and head[0].part not in _OPENERS
        ):
            return head, entry
    return words[-1:], last


def _could_be_in_name(word: Word) -> bool:
    return word.lower.isdigit() or (word.is_capitalised and word.part not in _OPENERS)


def _is_name(
    words: Sequence[Word],
    capitals: Sequence[Word],
    head: Sequence[Word],
    entry: Entry,
    capitals_are_due: bool,
) -> bool:
    """Whether the phrase's closing `capitals` are a name. "Tiger Woods" is no forest."""
    if words[-1].lower.isdigit():
        return True
    if words[0].lower in ("a", "an") or words[0].part is Part.NUMBER:
        return False  # "a German Shepherd", "two Boeings"
    if not entry.noun:
        return True
    if any(map(str.isdigit, head[-1].lower)):
        return False  # "the F-18"
    modifiers = capitals[: -len(head)]
    if modifiers and opens_a_name(modifiers[0].lower):
        return True
    if not capitals_are_due or (len(capitals) < len(words) and words[0].part not in _OPENERS):
        return len(head) == 1 or bool(modifiers) or entry.is_place
    if modifiers:
        return any(word.part is Part.NOUN for word in modifiers) and not head[-1].written.isupper()
    is_bare = len(words) == len(head)
    return is_bare and (entry.is_place or (not entry.senses and opens_a_name(head[0].lower)))


def _joined(words: Sequence[Word]) -> str:
    return " ".join(word.lower for word in words)
