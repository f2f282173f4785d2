"""The query language's syntax. What a filter means is decided in `filters`."""

import re
from dataclasses import dataclass

from picmesh.errors import BadInput, TooLarge

MAX_QUERY_CHARACTERS = 2000
MAX_TERMS = 200

# What phones and word processors make of a typed quotation mark, and of a typed minus.
_AS_TYPED = str.maketrans(dict.fromkeys("“”„«»＂「」", '"') | {"−": "-", "\0": " "})
_TERM = re.compile(
    r"""(?P<minus>-(?=[^\s-]))?
    (?: (?P<name>[^\W\d_]\w*) : (?!//) (?P<values>(?:"[^"]*"?|[^\s"])+)
      | "(?P<phrase>[^"]*)"?
      | (?P<word>\S+) )""",
    re.VERBOSE,
)
_VALUE = re.compile(r'"([^"]*)"?|([^,"]+)')


@dataclass(frozen=True)
class Words:
    """One word, or a phrase."""

    text: str
    quoted: bool = False
    negated: bool = False


@dataclass(frozen=True)
class Filter:
    """`name:value`. A picture passes if any one of the values fits."""

    name: str
    values: tuple[str, ...]
    negated: bool = False

    def __str__(self) -> str:
        return f"{'-' * self.negated}{self.name}:{','.join(self.values)}"


@dataclass(frozen=True)
class Query:
    words: tuple[Words, ...] = ()
    filters: tuple[Filter, ...] = ()

    def text(self, *, negated: bool = False) -> str:
        """The words that are wanted, or those that are not, as they were typed."""
        return " ".join(words.text for words in self.words if words.negated == negated)


def parse(text: str) -> Query:
    """A quotation mark that is never closed runs to the end, as it does while one is typing."""
    if len(text) > MAX_QUERY_CHARACTERS:
        raise TooLarge(f"The query is over the limit of {MAX_QUERY_CHARACTERS:,} characters.")
    words, filters = [], []
    for term in _TERM.finditer(text.encode(errors="replace").decode().translate(_AS_TYPED)):
        negated = bool(term["minus"])
        if term["name"]:
            given = ("".join(value).strip() for value in _VALUE.findall(term["values"]))
            if not (values := tuple(filter(None, given))):
                raise BadInput(f"The filter {term['name']}: needs a value.")
            filters.append(Filter(term["name"], values, negated))
        elif content := (term["word"] or term["phrase"]).strip():
            words.append(Words(content, term["word"] is None, negated))
    if len(words) + sum(len(found.values) for found in filters) > MAX_TERMS:
        raise TooLarge(f"The query is over the limit of {MAX_TERMS} words and values.")
    return Query(tuple(words), tuple(filters))
