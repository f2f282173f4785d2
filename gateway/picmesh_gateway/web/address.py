"""A search as the page's URL holds it, and the links that change it. Pure."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from urllib.parse import urlencode

from picmesh.errors import BadInput
from picmesh_gateway.http.completion import quoted
from picmesh_gateway.search.query import Filter, Query, Words, parse
from picmesh_gateway.views import MAX_MARKS, SearchRequest

SHORT_ID = 12


@dataclass(frozen=True)
class Address:
    q: str = ""
    example: str = ""
    """The vector of an uploaded picture, as a cursor holds it."""
    marks: str = ""
    """Ids in the order they were marked, separated by commas. A minus means less like this."""

    def link(self, path: str = "/", **more: str) -> str:
        given = {name: value for name, value in (asdict(self) | more).items() if value}
        return f"{path}?{urlencode(given, safe=':,@')}" if given else path

    def request(self, limit: int, offset: int = 0, facets: Iterable[str] = ()) -> SearchRequest:
        if len(self.marked) > MAX_MARKS:
            raise BadInput(f"A search is limited to {MAX_MARKS} marks.")
        return SearchRequest(
            q=self.q,
            limit=limit,
            cursor=f"{offset}.{self.example}",
            facets=list(facets),
            relevant=[image_id for image_id, more in self.marked.items() if more],
            irrelevant=[image_id for image_id, more in self.marked.items() if not more],
        )

    @cached_property
    def marked(self) -> dict[str, bool]:
        """True for more like this."""
        return {m.removeprefix("-"): not m.startswith("-") for m in self.marks.split(",") if m}

    @cached_property
    def query(self) -> Query:
        """Empty if it cannot be read. The search itself says why."""
        try:
            return parse(self.q)
        except BadInput:
            return Query()

    @property
    def ranks(self) -> bool:
        """Whether it has more than filters, so that some pictures match better than others."""
        return bool(self.query.text() or self.example or self.marks or self.values("like"))

    def values(self, name: str) -> list[str]:
        """What the query asks for under a filter."""
        wanted = (f for f in self.query.filters if f.name.lower() == name and not f.negated)
        return [value for each in wanted for value in each.values]

    def without_mark(self, image_id: str) -> str:
        kept = (mark for mark in self.marks.split(",") if mark.removeprefix("-") != image_id)
        return self.link(marks=",".join(kept))

    def without(self, unwanted: Filter) -> str:
        return self._filtered(each for each in self.query.filters if each != unwanted)

    def only(self, name: str, value: str) -> str:
        """With this value, or none if it is empty, in place of the filter's others."""
        others = [each for each in self.query.filters if each.name.lower() != name]
        return self._filtered([*others, Filter(name, (value,))] if value else others)

    def toggled(self, name: str, value: str) -> str:
        """Narrowed to a value, or without it if it is already asked for."""
        if value not in self.values(name):
            return self._filtered([*self.query.filters, Filter(name, (value,))])
        trimmed = (
            replace(each, values=tuple(v for v in each.values if v != value))
            if each.name.lower() == name and not each.negated
            else each
            for each in self.query.filters
        )
        return self._filtered(each for each in trimmed if each.values)

    def _filtered(self, filters: Iterable[Filter]) -> str:
        return self.link(q=" ".join([*map(_written, self.query.words), *map(_written, filters)]))


def search_for(name: str, value: object) -> str:
    return Address().only(name, str(value))


def search_like(image_id: str, box: Iterable[float] = ()) -> str:
    part = ",".join(f"{side:.3f}" for side in box)
    return Address(f"like:{image_id[:SHORT_ID]}{'@' * bool(part)}{part}").link()


def _written(term: Words | Filter) -> str:
    if isinstance(term, Filter):
        return str(replace(term, values=tuple(map(quoted, term.values))))
    return "-" * term.negated + (f'"{term.text}"' if term.quoted else term.text)
