"""Ranges in filters: `5`, `>5`, `<=5k`, `2..4`, `1990..`, over numbers or dates."""

import operator
import re
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from picmesh_gateway.dates import parse_period

Span = tuple[float, float]
"""The first and the last value that something written stands for: a year is 365 days."""

_NUMBER = re.compile(
    r"([-+]?(?:\d{1,18}\.?\d{0,18}|\.\d{1,18}))\s?(?:([kmg])?b?|px)", re.IGNORECASE
)
_COMPARISON = re.compile("(<=|>=|<|>|=|)(.*)", re.DOTALL)
_FACTORS = {"": 1.0, "k": 1e3, "m": 1e6, "g": 1e9}
_TESTS = {"<": operator.lt, "<=": operator.le, ">=": operator.ge, ">": operator.gt}


class Bound(NamedTuple):
    operator: Literal["<", "<=", ">=", ">"]
    value: float

    def admits(self, numbers: Any) -> Any:
        """For one number, or for each of an array."""
        return _TESTS[self.operator](numbers, self.value)


def number_span(text: str) -> Span | None:
    if not (found := _NUMBER.fullmatch(text.strip())):
        return None
    number = float(found[1]) * _FACTORS[(found[2] or "").lower()]
    return number, number


def day_span(text: str) -> Span | None:
    period = parse_period(text)
    return period and (period.first.toordinal(), period.last.toordinal())


def is_range(text: str) -> bool:
    return text[0] in "<>" or ".." in text


def parse_range(text: str, span: Callable[[str], Span | None]) -> list[Bound] | None:
    """The bounds that a value must keep, or None if `text` is no range."""
    low, dots, high = text.partition("..")
    if dots:
        ends = [sign + end for sign, end in ((">=", low), ("<=", high)) if end]
        parsed = [parse_range(end, span) for end in ends] if ".." not in high else []
        return [bound for end in parsed if end for bound in end] if parsed and all(parsed) else None
    comparison = _COMPARISON.fullmatch(text)
    if not (comparison and (ends_of := span(comparison[2]))):
        return None
    first, last = ends_of
    one_sided = {
        "<": Bound("<", first),
        "<=": Bound("<=", last),
        ">=": Bound(">=", first),
        ">": Bound(">", last),
    }
    if comparison[1] in one_sided:
        return [one_sided[comparison[1]]]
    return [one_sided[">="], one_sided["<="]]
