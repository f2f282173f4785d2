"""What every table format is read into: lines of cells, with a header somewhere near the top."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from picmesh_gateway.tables.headings import likeness
from picmesh_gateway.tables.names import mentions_picture

# How many lines that are not empty are searched for the header.
HEAD = 50


class Line(NamedTuple):
    number: int  # from 1, as an editor or a spreadsheet shows it
    cells: list[str]


class Grid(NamedTuple):
    header: Line
    body: Iterator[Line]
    sheet: str = ""


def find_header(head: list[Line], mapping: Mapping[str, str]) -> Line:
    """The first of the lines that look most like a header. One that names a picture does not."""
    candidates = (line for line in head if not any(map(mentions_picture, line.cells)))
    return max(candidates, key=lambda line: likeness(line.cells, mapping), default=head[0])


def split_header(lines: Iterable[Line], mapping: Mapping[str, str]) -> Grid | None:
    """Drop empty lines, and the titles above the header. None if nothing is left."""
    filled = (line for line in lines if "".join(line.cells).strip())
    head = list(islice(filled, HEAD))
    if not head:
        return None
    header = find_header(head, mapping)
    return Grid(header, chain(head[head.index(header) + 1 :], filled))
