"""From a picture's texts to weighted terms and a `ParsedCaption`."""

from collections.abc import Iterable, Iterator, Mapping

from picmesh.plugin import Service
from picmesh.v1.caption_pb2 import ParsedCaption, Thing
from picmesh.v1.service_pb2 import Output, Task, Term, Text
from picmesh_services.caption_parser.depiction import Standing
from picmesh_services.caption_parser.parsing import Mention, Parse, parse
from picmesh_services.caption_parser.weighing import heaviest, parsed_terms

# These speak of the picture itself. A heading or a file name may be about anything.
PROSE = ("caption", "title", "alt")
LISTS = ("keywords", "people")
NOT_WORDS = ("camera", "date", "gps", "usage")

# What lies past these is still found, with a weight of 1.
MAX_PARSED_CHARACTERS = 4000
MAX_TERMS = 500
MAX_THINGS = 50


class CaptionParser(Service):
    def __init__(self, field_weights: Mapping[str, float]) -> None:
        self._field_weights = field_weights

    def analyze(self, task: Task) -> Output:
        weighted: list[tuple[str, float]] = []
        mentions: list[Mention] = []
        for text, parsed in _parses(task.texts):
            worth = self._field_weights.get(text.field, 1)
            terms = parsed_terms(parsed) if parsed else [(text.value, 1)]
            weighted += ((word, worth * weight) for word, weight in terms)
            mentions += parsed.mentions if parsed else []

        # A word that has no term counts 1, so a picture with plain texts needs none.
        telling = [(word, weight) for word, weight in heaviest(weighted).items() if weight != 1]
        output = Output(terms=[Term(text=t, weight=min(w, 2)) for t, w in telling[:MAX_TERMS]])
        if things := _things(mentions):
            output.details = ParsedCaption(things=things).SerializeToString()
            output.facts.update(
                {
                    "focus": [thing.phrase for thing in things if thing.focus],
                    "depicted": [thing.head for thing in things if thing.depicted],
                    "mentioned": [thing.head for thing in things if not thing.depicted],
                }
            )
        return output


def _parses(texts: Iterable[Text]) -> Iterator[tuple[Text, Parse | None]]:
    """Prose first: if none of it is in English, then the keyword "chat" is not either."""
    allowance = MAX_PARSED_CHARACTERS
    in_english: set[bool] = set()
    for text in sorted(texts, key=lambda text: text.field not in PROSE):
        is_prose = text.field in PROSE
        is_read = is_prose or (text.field in LISTS and in_english != {False})
        if is_read and allowance > 0:
            parsed = parse(text.value[:allowance], with_focus=is_prose)
            allowance -= len(text.value)
            if is_prose:
                in_english.add(parsed is not None)
            yield text, parsed
        elif text.field not in NOT_WORDS:
            yield text, None


def _things(mentions: Iterable[Mention]) -> list[Thing]:
    """Each head once, with the highest standing that any text gives it."""
    best: dict[str, Mention] = {}
    for mention in sorted(mentions, key=lambda mention: -mention.standing):
        best.setdefault(mention.head, mention)
    return [
        Thing(
            head=mention.head,
            phrase=mention.phrase,
            depicted=mention.standing >= Standing.DEPICTED,
            focus=mention.standing is Standing.FOCUS,
            supertypes=mention.supertypes.likeliest,
        )
        for mention in list(best.values())[:MAX_THINGS]
    ]
