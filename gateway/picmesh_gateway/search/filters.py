"""What filters, phrases and negated words require of a row of the index."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce
from operator import and_, or_
from pathlib import PurePosixPath

import numpy as np

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Field, Interpretation, Range
from picmesh.words import fold, stems, tokens
from picmesh_gateway.index import rows
from picmesh_gateway.index.arrays import Floats, Mask
from picmesh_gateway.index.snapshot import Snapshot
from picmesh_gateway.ranges import Bound, day_span, is_range, number_span, parse_range
from picmesh_gateway.search.fields import Fields, suggestion
from picmesh_gateway.search.query import Filter, Words

ANY = "*"

_ANY_NUMBER = Bound(">=", -np.inf)


def all_of(index: Snapshot, conditions: Iterable[Mask | None]) -> Mask:
    """The living rows that meet every condition."""
    return reduce(and_, (each for each in conditions if each is not None), index.alive)


def any_of(index: Snapshot, conditions: Iterable[Mask]) -> Mask:
    return reduce(or_, conditions, index.mask())


def words_condition(index: Snapshot, words: Words) -> Mask | None:
    """A phrase is required as written. A negated word rules out its other forms too."""
    found = tokens(words.text)
    if not (found and (words.quoted or words.negated)):
        return None
    holds = holding(index, found, exactly=words.quoted)
    return ~holds if words.negated else holds


def holding(index: Snapshot, run: list[str], *, exactly: bool) -> Mask:
    return index.in_sequence("words", run) if exactly else index.in_sequence("stems", stems(run))


def meaning_condition(index: Snapshot, meaning: Interpretation) -> Mask:
    """What a service says that a filter stands for."""
    tagged = index.tagged(*(rows.tag(tag.field, tag.value) for tag in meaning.tags))
    return tagged | any_of(index, (range_condition(index, each) for each in meaning.ranges))


def range_condition(index: Snapshot, given: Range) -> Mask:
    bounds = [Bound(">=", given.low), Bound("<=", given.high)]
    return _bounded(index, rows.number_column(given.field), bounds)


def filter_condition(index: Snapshot, given: Filter, fields: Fields) -> Mask:
    name = fields.resolve(given.name)
    try:
        either = any_of(index, (_value_condition(index, name, v, fields) for v in given.values))
    except BadInput as error:
        raise BadInput(f"The filter {given} cannot be used: {error}") from None
    return ~either if given.negated else either


def _value_condition(index: Snapshot, name: str, value: str, fields: Fields) -> Mask:
    conditions = [_text(index, name, value)] if name in fields.texts else []
    try:
        if name == "date":
            conditions.append(_date(index, value))
        elif name == "in":
            conditions.append(index.tagged(rows.tag("in", _folder(value))))
        elif name == "site":
            conditions.append(
                index.tagged(rows.tag("site", value.rpartition("://")[2].rstrip("/")))
            )
        elif name in fields.numbers:
            conditions.append(_bounded(index, fields.numbers[name], _number_bounds(value)))
        elif name in fields.tags:
            conditions.append(index.tagged(_tag(fields.tags[name], value)))
    except BadInput:
        if not conditions:
            raise
    return any_of(index, conditions)


def _text(index: Snapshot, name: str, value: str) -> Mask:
    if value == ANY:
        return index.tagged(rows.presence(name))
    if is_range(value) and (bounds := parse_range(value, number_span)):
        return index.showing_number(name, partial(_within, bounds))
    if run := stems(tokens(value)):
        return index.in_sequence("fielded", rows.fielded(name, run))
    return index.holding("shown", [name + rows.VALUE_MARK + value])


def _within(bounds: Iterable[Bound], numbers: Floats) -> Mask:
    within: Mask = reduce(and_, (bound.admits(numbers) for bound in bounds))
    return within


def _tag(field: Field, value: str) -> str:
    if value == ANY:
        return rows.presence(field.name)
    meant = field.aliases.get(fold(value), fold(value))
    if field.kind == Field.KIND_TAG and field.values and meant not in map(fold, field.values):
        raise BadInput(f"no {field.name} is called {value}. {suggestion(meant, field.values)}")
    return rows.tag(field.name, meant)


def _bounded(index: Snapshot, column: str, bounds: Sequence[Bound]) -> Mask:
    return index.passing(column, partial(_within, bounds))


def _number_bounds(value: str) -> list[Bound]:
    if value == ANY:
        return [_ANY_NUMBER]
    if not (bounds := parse_range(value, number_span)):
        raise BadInput("it takes a number or a range, such as 640, >2000, <=10k or 100..200.")
    return _in_order(bounds)


def _date(index: Snapshot, value: str) -> Mask:
    """A picture from the "1930s" passes `date:1935`, because it may be from that year."""
    if not (bounds := [_ANY_NUMBER] if value == ANY else parse_range(value, day_span)):
        raise BadInput("it takes a date or a range, such as 1911, 2004-07, >1990 or 1990..1999.")
    ends = [
        ("last_day" if ">" in bound.operator else "first_day", bound) for bound in _in_order(bounds)
    ]
    return all_of(index, (index.passing(column, bound.admits) for column, bound in ends))


def _in_order(bounds: list[Bound]) -> list[Bound]:
    if bounds[0].value > bounds[-1].value:
        raise BadInput("a range goes from low to high.")
    return bounds


def _folder(value: str) -> str:
    path = value.replace("\\", "/")
    return path.rstrip("/") if "://" in path else PurePosixPath(path).as_posix()
