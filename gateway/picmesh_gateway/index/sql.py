"""Conditions on the index. LanceDB takes them as SQL text, so every value is escaped here alone.

No condition is ever null, so `negation` keeps the rows that lack a value.
"""

from collections.abc import Iterable
from typing import Literal, NewType

Condition = NewType("Condition", str)
Operator = Literal["<", "<=", "=", ">=", ">"]

NOTHING = Condition("false")


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", " ") + "'"


def contains(column: str, text: str) -> Condition:
    return Condition(f"contains({column}, {_literal(text)})")


def tagged(*tags: str) -> Condition:
    return Condition(f"array_has_any(tags, [{', '.join(map(_literal, tags))}])")


def showing(values: Iterable[str]) -> Condition:
    listed = ", ".join(map(_literal, values))
    return Condition(f"array_has_any(shown, [{listed}])") if listed else NOTHING


def among(ids: Iterable[str]) -> Condition:
    listed = ", ".join(map(_literal, ids))
    return Condition(f"id IN ({listed})") if listed else NOTHING


def present(column: str) -> Condition:
    return Condition(f"{column} IS NOT NULL")


def compare(column: str, operator: Operator, number: float) -> Condition:
    return Condition(f"({present(column)} AND {column} {operator} {float(number)!r})")


def negation(condition: Condition) -> Condition:
    return Condition(f"(NOT ({condition}))")


def any_of(conditions: Iterable[Condition]) -> Condition:
    return Condition(f"({' OR '.join(conditions) or NOTHING})")


def all_of(conditions: Iterable[Condition | None]) -> Condition:
    """Empty, which means no condition, if there is nothing to join."""
    joined = " AND ".join(filter(None, conditions))
    return Condition(joined and f"({joined})")
