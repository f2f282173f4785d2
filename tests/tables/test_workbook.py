from datetime import date, datetime

import openpyxl
import pytest

from picmesh.errors import BadInput, TooLarge
from picmesh_gateway.tables import limits
from picmesh_gateway.tables.reading import read_table


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture
def read_book(tmp_path):
    def read_book(book):
        book.save(tmp_path / "table.xlsx")
        return read_table(tmp_path / "table.xlsx")

    return read_book


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (1987, "General", "1987"),
        (0.1 + 0.2, "General", "0.3"),
        (42, "0000", "0042"),
        (1987.1, "0.00", "1987.10"),
        (1.234, "0.0", "1.234"),
        ("0042", "@", "0042"),
        (True, "General", "true"),
        (date(1921, 3, 2), "mm-dd-yy", "1921-03-02"),
        (date(1921, 3, 1), "mmm-yy", "1921-03"),
        (date(1921, 1, 1), "yyyy", "1921"),
        (datetime(1921, 3, 2, 10, 30), "d/m/yyyy h:mm", "1921-03-02 10:30:00"),
        ("two_x000D_\nlines", "General", "two\nlines"),
        ("#N/A", "General", None),
    ],
)
def test_a_cell_is_the_text_that_it_showed(read_book, value, style, text):
    book = workbook(Pictures=[["file", "caption"], ["a.jpg", value]])
    book["Pictures"]["B2"].number_format = style
    [row] = read_book(book)
    assert dict(row.texts).get("caption") == text


def test_titles_empty_rows_and_notes_beside_the_table(read_book):
    rows = [["Harbour"], [], [None, "File", "Title"], [], [None, "a.jpg", "Pier", "check"]]
    [row] = read_book(workbook(Pictures=rows))
    assert (row.place, row.file) == ("line 5", "a.jpg")
    assert row.texts == (("title", "Pier"), ("column_4", "check"))


def test_every_visible_sheet_that_names_pictures_is_read(read_book):
    book = workbook(
        Notes=[["Ask Ann"]],
        Box1=[["file", "title"], ["a.jpg", "Pier"]],
        Old=[["file", "title"], ["a.jpg", "Wrong"]],
        Box2=[["Caption", "Filename"], ["Dock", "b.jpg"]],
    )
    book["Old"].sheet_state = "hidden"
    assert [(row.place, row.file, row.texts) for row in read_book(book)] == [
        ("line 2 of sheet 'Box1'", "a.jpg", (("title", "Pier"),)),
        ("line 2 of sheet 'Box2'", "b.jpg", (("caption", "Dock"),)),
    ]


def test_a_faulty_sheet_is_not_passed_over(read_book):
    with pytest.raises(BadInput, match="sheet 'B': 2 columns are headed"):
        read_book(workbook(A=[["file"], ["a.jpg"]], B=[["file", "file"], ["b.jpg", "c.jpg"]]))


def test_the_unpacked_size_is_limited(read_book, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.UNPACKED_BYTES._replace(most=30_000))
    assert read_book(workbook(A=[["file"], ["a.jpg"]]))
    with pytest.raises(TooLarge, match="30,000 bytes, once unpacked"):
        read_book(workbook(A=[["file"], ["a" * 30_000]]))
