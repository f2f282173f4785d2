"""CSV, TSV and their relatives.

The csv module is not used, because neither of its modes suits a table typed by hand. The strict one
refuses a space after a closing quote, and a TSV caption such as `"Titanic" at sea`. The lenient one
drops those quotes, and reads every row after an unclosed quote into one cell.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from picmesh.errors import BadInput
from picmesh_gateway.tables import limits
from picmesh_gateway.tables.grid import HEAD, Grid, Line, find_header, split_header
from picmesh_gateway.tables.headings import likeness
from picmesh_gateway.tables.names import stem_of

_DELIMITERS = ",\t;|"
_DECLARATION = re.compile(r'"?sep=([^\w"\n])"?[,;\t]*\n', re.IGNORECASE)
_LINE_WITHOUT_QUOTES = re.compile(r'([^"\n]*+)(?:\n|\Z)')


def read_delimited(text: str, mapping: Mapping[str, str]) -> Iterator[Grid]:
    """The table in `text`, whose lines end in a line feed."""
    if declaration := _DECLARATION.match(text):
        delimiter, text = declaration[1], text[declaration.end() - 1 :]
    else:
        # The header decides. Counting signs in the rows would not: keywords are full of semicolons.
        delimiter = max(_DELIMITERS, key=lambda sign: _header_likeness(text, sign, mapping))
    if grid := split_header(_limited(_lines(text, delimiter)), mapping):
        yield grid._replace(body=_checked(grid, delimiter))


def _header_likeness(text: str, delimiter: str, mapping: Mapping[str, str]) -> tuple[int, ...]:
    head: list[Line] = []
    with suppress(BadInput):  # split at the wrong sign, sound quotes look broken
        filled = (line for line in _lines(text[:1_000_000], delimiter) if any(line.cells))
        for line in islice(filled, HEAD):
            head.append(line)
    return likeness(find_header(head, mapping).cells, mapping) if head else ()


def _lines(text: str, delimiter: str) -> Iterator[Line]:
    """Split the text. A line with too many cells is split only as far as the limit, plus one."""
    sign = re.escape(delimiter)
    space = rf"[^\S\n{sign}]*+"
    cell = re.compile(rf'{space}(?:"([^"]*+(?:""[^"]*+)*)"{space}|([^\n{sign}]*+))({sign}|\n|\Z)')
    position, number = 0, 1
    while position < len(text):
        if plain := _LINE_WITHOUT_QUOTES.match(text, position):
            cells, end = plain[1].split(delimiter, limits.COLUMNS.most), plain.end()
        else:
            cells = []
            for match in cell.finditer(text, position):
                quoted, bare, ending = match.groups()
                cells.append(_bare(bare, number) if quoted is None else quoted.replace('""', '"'))
                if ending != delimiter or len(cells) > limits.COLUMNS.most:
                    break
            end = match.end()
        yield Line(number, cells)
        position, number = end, number + text.count("\n", position, end)


def _limited(lines: Iterator[Line]) -> Iterator[Line]:
    for count, line in enumerate(lines):
        limits.ROWS.check(count, "the table")  # empty ones too: they take as long to read
        limits.COLUMNS.check(len(line.cells), f"line {line.number}")
        limits.CELL_LENGTH.check(max(map(len, line.cells)), f"a cell on line {line.number}")
        yield line


def _bare(cell: str, number: int) -> str:
    if cell.startswith('"') and (cell.count('"') % 2 or '\\"' in cell):
        raise _open_quote(number, cell[1:])
    return cell


def _checked(grid: Grid, delimiter: str) -> Iterator[Line]:
    """Refuse the lines that a stray delimiter or quote has put out of shape."""
    width = len(grid.header.cells)
    for line in grid.body:
        if len(line.cells) > width and (extra := " ".join(line.cells[width:]).strip()):
            raise BadInput(
                f"line {line.number} has more cells than the header's {width}: {extra[:60]!r} is "
                f"left over. Put quotes around a cell that holds {delimiter!r}, or add a heading."
            )
        joined = delimiter.join(line.cells)
        if "\n" in joined and _holds_rows(joined, delimiter):
            raise _open_quote(line.number, next(cell for cell in line.cells if "\n" in cell))
        yield line


def _holds_rows(text: str, delimiter: str) -> bool:
    """Whether an unclosed quote has run on to a later one, such as the inch sign in `8x10"`.

    That is valid CSV. What gives it away is a second line with a name in the same column.
    """
    first, *others = (
        {
            (column, shape)
            for column, cell in enumerate(line.split(delimiter))
            if delimiter in line and (shape := _shape_of_name(cell.strip()))
        }
        for line in text.split("\n")
    )
    return any(first & other for other in others)


def _shape_of_name(cell: str) -> str | None:
    """The same for any two file names, and for two catalogue numbers of one pattern."""
    if stem_of(cell) != cell:
        return "file"
    shape = re.sub(r"\d+", "0", cell)
    return shape if "0" in shape and shape != "0" and " " not in shape else None


def _open_quote(number: int, cell: str) -> BadInput:
    return BadInput(
        f"line {number}: the quote before {cell[:40]!r} is not closed where its cell ends. "
        'Close it, and write a quote inside a quoted cell twice ("").'
    )
