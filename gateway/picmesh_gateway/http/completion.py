"""Describing a library's filters, and finishing the one that is being typed. Pure."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from picmesh.errors import BadInput
from picmesh.words import fold
from picmesh_gateway.catalog.services import Registry
from picmesh_gateway.search.fields import Fields

FEW_NUMBERS = 12

Counter = Callable[[str], Mapping[str, int]]
"""Gives a field's commonest values, with how many pictures have each."""

_OWN_HELP = {
    "date": "When it was made: 1911, 2004-07, >1990 or 1990..1999",
    "size": "Size of the file in bytes",
    "in": "A folder that holds it",
    "site": "The web site that shows it",
    "like": "The id of a picture to search by, or ID@x,y,w,h for a part of it",
    "sort": "Order by a field; a minus before it reverses the order",
    "copies": "Show each copy as a hit of its own",
}
_TERM = re.compile(r'(?:"[^"]*"?|[^\s"])+')
_OPEN_FILTER = re.compile(r'(?P<lead>-?(?P<name>\w+):(?:(?:"[^"]*"|[^,"]*),)*)"?(?P<start>[^"]*)')


class FilterInfo(BaseModel):
    name: str
    kind: Literal["tag", "number", "text", "built-in"]
    help: str
    values: list[str] = Field(description="Those that are known without looking at the pictures.")


class Suggestion(BaseModel):
    q: str = Field(description="The whole query, with its last term finished.")
    term: str
    help: str = ""
    count: int | None = Field(None, description="How many pictures of the library have the value.")


def list_filters(fields: Fields, registry: Registry) -> list[FilterInfo]:
    """What services add comes first, then the built-in filters, then the pictures' own words."""
    helps = {f.name: f.help for known in registry.values() for f in known.description.fields}
    own_values = {
        "sort": ["date", "-date", "name", "words", *sorted(fields.numbers)],
        "size": ["<100k", ">5m"],
        "copies": ["all"],
    }
    found = [
        FilterInfo(name=name, kind="tag", help=tag.help, values=list(tag.values))
        for name, tag in sorted(fields.tags.items())
    ]
    found += [
        FilterInfo(name=name, kind="number", help=helps.get(name, ""), values=[])
        for name in sorted(fields.numbers.keys() - fields.own)
    ]
    found += [
        FilterInfo(
            name=name,
            kind="built-in",
            help=_OWN_HELP.get(name, ""),
            values=own_values.get(name, []),
        )
        for name in sorted(fields.own)
    ]
    taken = {each.name for each in found}
    return found + [
        FilterInfo(name=name, kind="text", help=f"Words under “{name}”", values=[])
        for name in sorted(fields.texts - taken)
    ]


def quoted(value: str) -> str:
    """A filter's value as the query language writes it. It has no way to write a quotation mark."""
    plain = re.sub('["“”„«»＂「」]', " ", value).strip()
    return f'"{plain}"' if re.search(r"[\s,]|^//", plain) else plain


def complete(
    q: str, fields: Fields, filters: Sequence[FilterInfo], count: Counter
) -> Iterator[Suggestion]:
    """Ways to finish the last term of `q`, the likeliest first."""
    last = next((term[0] for term in _TERM.finditer(q) if term.end() == len(q)), "")
    before = q.removesuffix(last)
    if not (typed := _OPEN_FILTER.fullmatch(last)):
        yield from _for_word(before, last, filters)
        return
    try:
        name = fields.resolve(typed["name"])
    except BadInput:
        return
    about = next(each for each in filters if each.name == name)
    start = fold(typed["start"])
    for value, pictures in _values(about, count).items():
        if f" {start}" in f" {fold(value)}" and quoted(value):
            term = typed["lead"] + quoted(value)
            yield Suggestion(q=f"{before}{term} ", term=term, count=pictures)


def _for_word(before: str, word: str, filters: Sequence[FilterInfo]) -> Iterator[Suggestion]:
    minus, start = "-" * word.startswith("-"), fold(word.removeprefix("-"))
    for about in filters:
        if about.name.startswith(start):
            term = f"{minus}{about.name}:"
            yield Suggestion(q=before + term, term=term, help=about.help)
    for about in filters:
        for value in about.values if about.kind == "tag" and len(start) > 2 else ():
            if fold(value).startswith(start):
                term = f"{minus}{about.name}:{quoted(value)}"
                yield Suggestion(q=f"{before}{term} ", term=term, help=about.help)


def _values(about: FilterInfo, count: Counter) -> dict[str, int | None]:
    if about.kind == "built-in" and about.name != "date":
        return dict.fromkeys(about.values)
    counted = count(about.name)
    if about.kind == "number" and len(counted) > FEW_NUMBERS:
        middle = sorted(map(float, counted))[len(counted) // 2]
        return dict.fromkeys([f">={middle:.5g}", f"<{middle:.5g}"])
    return {**counted, **{value: None for value in about.values if value not in counted}}
