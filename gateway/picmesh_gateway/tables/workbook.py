"""Excel workbooks, with each cell as the text that its author saw."""

import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime, time
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import openpyxl

from picmesh.errors import BadInput
from picmesh_gateway.tables import limits
from picmesh_gateway.tables.grid import Grid, Line, split_header

# It warns of styles and extensions that "will be removed" on saving. Nothing is saved here.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read_workbook(content: bytes, mapping: Mapping[str, str]) -> Iterator[Grid]:
    """A grid for each visible sheet that is not empty."""
    with _as_bad_input():
        unpacked = sum(member.file_size for member in ZipFile(BytesIO(content)).infolist())
        limits.UNPACKED_BYTES.check(unpacked, "the workbook")
        book = openpyxl.load_workbook(
            BytesIO(content), read_only=True, data_only=True, keep_links=False
        )
    sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in sheets:
        if grid := split_header(_lines(sheet), mapping):
            yield grid._replace(sheet=sheet.title if len(sheets) > 1 else "")


@contextmanager
def _as_bad_input() -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile, zlib or the XML parser raise
        raise BadInput(
            f"it cannot be read as an xlsx workbook ({error}). Save it again as xlsx or CSV."
        ) from error


def _lines(sheet: Any) -> Iterator[Line]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table short
    count = 0
    with _as_bad_input():
        for number, cells in enumerate(sheet.iter_rows(), 1):
            count += len(cells)
            limits.ROWS.check(number, "the sheet")
            limits.CELLS.check(count, "the sheet")
            yield Line(number, [_text(cell) for cell in cells])


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case str(text):
            # An error such as #N/A is no value. openpyxl leaves a carriage return escaped.
            return "" if cell.data_type == "e" else re.sub("(?:\r|_x000D_)\n?", "\n", text)
        case bool(truth):
            return str(truth).lower()
        case int(number) | float(number):
            return _number(number, cell.number_format)
        case datetime() as moment:
            return _date(moment, cell.number_format)
        case other:
            return str(other)


def _number(number: float, style: str) -> str:
    """Keep the zeros that a format adds: 0042 and 1987.10 are catalogue numbers."""
    if padded := re.fullmatch(r"0+(?:\.(0+))?", style):
        text = f"{number:0{len(style)}.{len(padded[1] or '')}f}"
        if float(text) == number:
            return text
    return str(number) if isinstance(number, int) else f"{number:.15g}"


def _date(moment: datetime, style: str) -> str:
    """ISO 8601, and no more precise than shown: "March 1921" is stored as the first of March."""
    codes = re.sub(r'\[.*?\]|".*?"', "", style.lower())
    if "y" in codes and "d" not in codes:
        return f"{moment:%Y-%m}" if "m" in codes else f"{moment:%Y}"
    return str(moment.date() if moment.time() == time.min else moment.replace(microsecond=0))
