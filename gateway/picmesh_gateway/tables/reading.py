"""A caption table, in whatever form it was saved, as rows of fields and values."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from picmesh.errors import BadInput
from picmesh_gateway.tables import limits
from picmesh_gateway.tables.date_column import DateOrder, settle_dates
from picmesh_gateway.tables.delimited import read_delimited
from picmesh_gateway.tables.encoding import table_text
from picmesh_gateway.tables.formulas import unguard
from picmesh_gateway.tables.grid import Grid
from picmesh_gateway.tables.headings import NoFileColumn, columns_by_field
from picmesh_gateway.tables.jsonlines import is_json, read_json

_LISTS = {"keywords", "people", "labels"}
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Control characters except tab and line feed, no-break spaces, and JSON's lone surrogates.
_AS_SPACE = re.compile("[\0-\x08\x0b-\x1f\x7f\xa0\u202f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    # How the table names the picture, with forward slashes. Empty if it does not.
    file: str
    # Field and value. A field with several values is given once for each.
    texts: tuple[tuple[str, str], ...]
    # Set only in a workbook that has several.
    sheet: str = ""

    @property
    def place(self) -> str:
        """Where a user finds this row."""
        return _place(self.line, self.sheet)


def read_table(
    path: Path, mapping: Mapping[str, str] = {}, *, date_order: DateOrder | None = None
) -> list[Row]:
    """Read a table in CSV, TSV, JSON Lines or xlsx. The format is told from the content.

    `mapping` gives, for a field, the table's own heading. `date_order` is needed only where the
    date column does not show whether days or months come first.
    """
    try:
        return _with_iso_dates(_all_rows(_grids(path, mapping), mapping), date_order)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}.") from error
    except BadInput as error:
        raise type(error)(f"{path}: {error}") from error


def _grids(path: Path, mapping: Mapping[str, str]) -> Iterator[Grid]:
    limits.BYTES.check(path.stat().st_size, "the file")
    with path.open("rb") as file:
        content = file.read(limits.BYTES.most + 1)
    limits.BYTES.check(len(content), "the file")  # a pipe states no size
    if content.startswith(_ZIP):
        from picmesh_gateway.tables.workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(content, mapping)
    if content.startswith(_OLD_OFFICE):
        raise BadInput("it is an xls workbook, or has a password. Save it as plain xlsx or CSV.")
    # Tables joined end to end have a byte-order mark each. DOS ends a file with Ctrl-Z.
    text = table_text(content).replace("\ufeff", "").rstrip("\x1a\0")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text[:100].partition("\n")[0]:
        raise BadInput("it is not text, or is UTF-16 with no byte-order mark. Save it as UTF-8.")
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json") or is_json(text):
        return read_json(text)
    return read_delimited(text, mapping)


def _all_rows(grids: Iterator[Grid], mapping: Mapping[str, str]) -> list[Row]:
    """The rows of every sheet that names pictures."""
    rows: list[Row] = []
    refusals: list[str] = []
    usable = False
    for grid in grids:
        try:
            columns = columns_by_field(grid.header.cells, mapping)
        except BadInput as error:
            refusals.append(f"{_place(grid.header.number, grid.sheet)}: {error}")
            if isinstance(error, NoFileColumn):
                continue
            raise BadInput(refusals[-1]) from error
        usable = True
        for row in _rows(grid, columns):
            rows.append(row)
            limits.ROWS.check(len(rows), "the table")
    if not usable:
        raise BadInput("\n".join(refusals) or "the table is empty.")
    return rows


def _rows(grid: Grid, columns: dict[str, list[int]]) -> Iterator[Row]:
    [file_column] = columns.pop("file")
    plan = [(field, column) for field in columns for column in columns[field]]
    width, count = len(grid.header.cells), 0
    # Keywords, creators and dates repeat. To save memory, rows share one copy of each.
    shared = lru_cache(maxsize=100_000)(lambda field, value: (field, value))
    for number, cells in grid.body:
        if cells == grid.header.cells:  # tables joined end to end repeat it
            continue
        count += max(width, len(cells))
        limits.CELLS.check(count, "the table")
        limits.CELL_LENGTH.check(max(map(len, cells)), f"a cell on {_place(number, grid.sheet)}")
        cells += [""] * (width - len(cells))
        # A sheet's header ends at its last heading, and notes may stand to the right of that.
        unheaded = [(f"column_{column + 1}", column) for column in range(width, len(cells))]
        texts = tuple(
            shared(field, value)
            for field, column in plan + unheaded
            if cells[column]
            for value in _values(field, cells[column])
        )
        file = unguard(cells[file_column].strip()).replace("\\", "/")
        if file or texts:
            yield Row(number, file, texts, grid.sheet)


def _values(field: str, cell: str) -> list[str]:
    text = unguard((cell if cell.isprintable() else _AS_SPACE.sub(" ", cell)).strip())
    if field in _LISTS:
        return [value for part in text.split(";") if (value := part.strip())]
    return [text] if text else []


def _with_iso_dates(rows: list[Row], stated: DateOrder | None) -> list[Row]:
    places: dict[str, str] = {}
    for row in rows:
        for field, value in row.texts:
            if field == "date" and value not in places:
                places[value] = row.place
    changes = {("date", old): ("date", new) for old, new in settle_dates(places, stated).items()}
    for index, row in enumerate(rows if changes else ()):
        rows[index] = replace(row, texts=tuple(changes.get(text, text) for text in row.texts))
    return rows


def _place(line: int, sheet: str) -> str:
    return f"line {line} of sheet {sheet!r}" if sheet else f"line {line}"
