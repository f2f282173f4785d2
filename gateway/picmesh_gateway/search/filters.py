"""What filters, phrases and negated words require of a row of the index."""

import math
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Field, Interpretation, Range
from picmesh.words import fold, stems, tokens
from picmesh_gateway.index import rows, sql
from picmesh_gateway.index.sql import Condition
from picmesh_gateway.index.store import Edition
from picmesh_gateway.search.fields import Fields, suggestion
from picmesh_gateway.search.query import Filter, Words
from picmesh_gateway.search.ranges import Bound, day_span, is_range, number_span, parse_range

ANY = "*"

Values = Callable[[str], Iterable[str]]
"""Gives every value that the library has under a field."""


def words_condition(words: Words) -> Condition | None:
    """A phrase is required as written. A negated word rules out its other forms too."""
    found = tokens(words.text)
    if not (found and (words.quoted or words.negated)):
        return None
    holds = holding(found, exactly=words.quoted)
    return sql.negation(holds) if words.negated else holds


def holding(run: list[str], *, exactly: bool) -> Condition:
    if exactly:
        return sql.contains("words", rows.spaced(run))
    return sql.contains("stems", rows.spaced(stems(run)))


def meaning_condition(meaning: Interpretation, edition: Edition) -> Condition:
    """What a service says that a filter stands for."""
    tags = [rows.tag(tag.field, tag.value) for tag in meaning.tags]
    ranges = [range_condition(each, edition) for each in meaning.ranges]
    return sql.any_of([sql.tagged(*tags), *ranges] if tags else ranges)


def range_condition(given: Range, edition: Edition) -> Condition:
    if given.field not in edition.numbers:
        return sql.NOTHING
    bounds = [Bound(">=", given.low), Bound("<=", given.high)]
    column = rows.number_column(given.field)
    finite = (sql.compare(column, *bound) for bound in bounds if math.isfinite(bound.value))
    return sql.all_of([sql.present(column), *finite])


def filter_condition(given: Filter, fields: Fields, values: Values) -> Condition:
    name = fields.resolve(given.name)
    try:
        either = sql.any_of(_value_condition(name, v, fields, values) for v in given.values)
    except BadInput as error:
        raise BadInput(f"The filter {given} cannot be used: {error}") from None
    return sql.negation(either) if given.negated else either


def _value_condition(name: str, value: str, fields: Fields, values: Values) -> Condition:
    conditions = [_text(name, value, values)] if name in fields.texts else []
    try:
        if name == "date":
            conditions.append(_date(value))
        elif name == "in":
            conditions.append(_folder(value))
        elif name == "site":
            conditions.append(sql.tagged(rows.tag("site", value.rpartition("://")[2].rstrip("/"))))
        elif name in fields.numbers:
            conditions.append(_number(fields.numbers[name], value))
        elif name in fields.tags:
            conditions.append(_tag(fields.tags[name], value))
    except BadInput:
        if not conditions:
            raise
    return sql.any_of(conditions)


def _text(name: str, value: str, values: Values) -> Condition:
    if value == ANY:
        return sql.tagged(rows.presence(name))
    if is_range(value) and (bounds := parse_range(value, number_span)):
        fitting = (written for written in values(name) if _within(written, bounds))
        return sql.showing(name + rows.VALUE_MARK + written for written in fitting)
    if not (run := stems(tokens(value))):
        return sql.showing([name + rows.VALUE_MARK + value])
    return sql.contains("fielded", rows.spaced(rows.fielded(name, run)))


def _within(written: str, bounds: list[Bound]) -> bool:
    span = number_span(written)
    return span is not None and all(bound.admits(span[0]) for bound in bounds)


def _tag(field: Field, value: str) -> Condition:
    if value == ANY:
        return sql.tagged(rows.presence(field.name))
    meant = field.aliases.get(fold(value), fold(value))
    if field.kind == Field.KIND_TAG and field.values and meant not in map(fold, field.values):
        raise BadInput(f"no {field.name} is called {value}. {suggestion(meant, field.values)}")
    return sql.tagged(rows.tag(field.name, meant))


def _number(column: str, value: str) -> Condition:
    if value == ANY:
        return sql.present(column)
    if not (bounds := parse_range(value, number_span)):
        raise BadInput("it takes a number or a range, such as 640, >2000, <=10k or 100..200.")
    return sql.all_of(sql.compare(column, *bound) for bound in _in_order(bounds))


def _date(value: str) -> Condition:
    """A picture from the "1930s" passes `date:1935`, because it may be from that year."""
    if value == ANY:
        return sql.present("first_day")
    if not (bounds := parse_range(value, day_span)):
        raise BadInput("it takes a date or a range, such as 1911, 2004-07, >1990 or 1990..1999.")
    return sql.all_of(
        sql.compare("last_day" if ">" in bound.operator else "first_day", *bound)
        for bound in _in_order(bounds)
    )


def _in_order(bounds: list[Bound]) -> list[Bound]:
    if bounds[0].value > bounds[-1].value:
        raise BadInput("a range goes from low to high.")
    return bounds


def _folder(value: str) -> Condition:
    path = value.replace("\\", "/")
    folder = path.rstrip("/") if "://" in path else PurePosixPath(path).as_posix()
    return sql.tagged(rows.tag("in", folder))
