import csv
import io
import json
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from picmesh.errors import BadInput, TooLarge
from picmesh_gateway.tables import limits
from picmesh_gateway.tables.reading import read_table

seeded = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)

CLEAN = 'file,caption,keywords\nbox/a.jpg,"Dänemark, at dusk",ship;sea\nb.jpg,0042,\n'
BODY = CLEAN.partition("\n")[2]
ROWS = [
    ("box/a.jpg", [("caption", "Dänemark, at dusk"), ("keywords", "ship"), ("keywords", "sea")]),
    ("b.jpg", [("caption", "0042")]),
]
TSV = "file\tcaption\tkeywords\nbox/a.jpg\tDänemark, at dusk\tship;sea\nb.jpg\t0042\n"
SEMICOLONS = 'file;caption;keywords\nbox/a.jpg;Dänemark, at dusk;"ship;sea"\nb.jpg;0042;\n'
RECORDS = [
    {"file": "box/a.jpg", "caption": "Dänemark, at dusk", "keywords": ["ship", "sea"]},
    {"caption": "0042", "file": "b.jpg", "keywords": None},
]
SAVED_AS = {
    "clean": CLEAN,
    "tsv": TSV,
    "semicolons": SEMICOLONS,
    "pipes": TSV.replace("\t", "|"),
    "sep line": "sep=;\n" + SEMICOLONS,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": TSV.replace("\n", "\r\n").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "letter case": "FILE,Caption ,KeyWords\n" + BODY,
    "synonyms": "File Name,dc:description,Tags\n" + BODY,
    "german": "Dateiname,Beschreibung,Schlagwörter\n" + BODY,
    "title rows": "Photo\nDate,1999,Author,Me\nExample: x.jpg\n,,\n" + CLEAN,
    "title with commas": "Harbour, docks, and ships, 1921\n" + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "backslashes": CLEAN.replace("/", "\\"),
    "spaces": 'file, caption,tags\n box/a.jpg , "Dänemark,\xa0at dusk" , ship ; sea;\nb.jpg,0042',
    "control characters": CLEAN.replace(" at ", "\0at\x0b") + "\x1a",
    "joined files": CLEAN.replace("b.jpg", "\ufefffile,caption,keywords\nb.jpg"),
    "heading twice": 'file,caption,tags,Tags\nbox/a.jpg,"Dänemark, at dusk",ship,sea\nb.jpg,0042',
    "json lines": "\n\n".join(map(json.dumps, RECORDS)),
    "json array": json.dumps(RECORDS, indent=2),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_same_rows_however_it_was_saved(read, form):
    assert read(SAVED_AS[form]) == ROWS


@pytest.mark.parametrize(
    ("encoding", "captions"),
    [
        ("cp1251", ["Закат над морем", "Красная площадь зимой", "Кошка на окне"]),
        ("cp1253", ["Ηλιοβασίλεμα στη θάλασσα", "Η Ακρόπολη τη νύχτα"]),
        ("cp932", ["東京タワーの夜景", "京都の古いお寺", "富士山と湖"]),
        ("gb18030", ["北京的长城", "海边的日落", "上海外滩夜景"]),
    ],
)
def test_another_code_page_is_refused_and_reads_once_saved_as_told(read, encoding, captions):
    table = "file,caption\n" + "".join(f"{n}.jpg,{each}\n" for n, each in enumerate(captions))
    with pytest.raises(BadInput, match=r"another code page.*CSV UTF-8"):
        read(table.encode(encoding))
    assert [texts[0][1] for _, texts in read(table.encode("utf-8-sig"))] == captions


def test_lines_are_those_that_an_editor_shows(tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(b'sep=,\r\nTitle\r\nfile,caption\r\na.jpg,"two\r\nlines"\r\n\r\nb.jpg,x\r\n')
    assert [(row.line, row.texts) for row in read_table(path)] == [
        (4, (("caption", "two\nlines"),)),
        (7, (("caption", "x"),)),
    ]


@pytest.mark.parametrize("caption", ['"Titanic" at sea', '"A" and "B"', 'An 8x10" print'])
def test_quotes_that_are_part_of_the_text_stay(read, caption):
    assert read(f"file\tcaption\na.jpg\t{caption}\n") == [("a.jpg", [("caption", caption)])]


def test_a_long_cell_may_mention_files_and_commas(read):
    caption = "Pier\nsee b.jpg, c.jpg\n1921, at dusk"
    assert read(f'caption,n,file\n"{caption}",7,a.jpg\n') == [
        ("a.jpg", [("caption", caption), ("n", "7")])
    ]


def test_other_columns_are_kept(read):
    assert read("file,Shelf No.,,caption,description\na.jpg,7,x,Pier,Long\n")[0][1] == [
        ("shelf_no", "7"),
        ("column_3", "x"),
        ("caption", "Pier"),
        ("description", "Long"),
    ]


def test_mapped_columns_win_and_a_catalogue_number_stays_searchable(read):
    table = "Inv. Nr.,file,Motiv,caption\n1987.10,drawer 3,Pier,old\n"
    texts = [("inv_nr", "1987.10"), ("file_2", "drawer 3"), ("caption", "Pier")]
    assert read(table, {"file": "inv nr", "caption": "Motiv"}) == [
        ("1987.10", [*texts, ("caption_2", "old")])
    ]


def test_a_data_row_is_not_taken_for_the_header(read):
    assert read("image,kind,seen\na.jpg,photo,title\n") == [
        ("a.jpg", [("kind", "photo"), ("seen", "title")])
    ]


def test_a_row_without_a_file_is_kept_to_be_reported(read):
    assert read("file,caption\n,Pier\na.jpg\n") == [("", [("caption", "Pier")]), ("a.jpg", [])]


def test_json_values_become_the_text_that_was_written(read):
    line = r'{"file": 1987.10, "size": {"cm": 3}, "ok": true, "n": NaN, "title": "a\u0000b\ud800"}'
    assert read(line) == [("1987.10", [("size_cm", "3"), ("ok", "true"), ("title", "a b")])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\n \n", "is empty"),
        ("name,caption\na.jpg,Pier\n", "line 1: .*'name', 'caption'.*--column file="),
        ("a.jpg,photo\nb.jpg,map\n", "line 1: 'a.jpg' is a picture, not a heading"),
        ("file,File\na.jpg,b.jpg\n", "2 columns are headed 'file'"),
        ("file,caption\na.jpg,Pier, at dusk\n", "line 2 .*'at dusk'.*quotes"),
        ('file,caption\na.jpg,"Pier\nb.jpg,Dock\n', "line 2: the quote before 'Pier'"),
        ('file,caption\na.jpg,"Pier\nb.jpg,"Dock"\n', "line 2: the quote before 'Pier'"),
        ('file,caption\na.jpg,"Pier\nb.jpg,8x10"\n', "line 2: the quote before 'Pier"),
        ('caption,file\n"Pier,87.1\nDock 8",87.2\n', "line 2: the quote before 'Pier"),
        ('file,caption\na.jpg,"The \\"Ann\\""\n', "line 2: .* twice"),
        ('{"file": "a.jpg"}\n\n{"file": "b.jpg",}\n', "line 3, .*b.jpg.*not a row of JSON"),
        ('{"file": "a.jpg"}\n7\n', "line 2, .*Expecting an object"),
        pytest.param('{"file": ' + "[" * 100_000, "nested too deeply", id="deep"),
        (CLEAN.encode("utf-16-le"), "not text"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "xls workbook"),
        (b"PK\x03\x04 cut short", "cannot be read as an xlsx"),
    ],
)
def test_a_refusal_names_its_cause(read, content, message):
    with pytest.raises(BadInput, match=f"table.csv: .*{message}"):
        read(content)


def test_a_mapping_must_fit_a_heading(read):
    with pytest.raises(BadInput, match=r"title='Titel' fits no column.*'keywords'"):
        read(CLEAN, {"title": "Titel"})


def test_a_missing_table(tmp_path):
    with pytest.raises(BadInput, match=r"gone\.csv: No such file"):
        read_table(tmp_path / "gone.csv")


@pytest.mark.parametrize("content", [CLEAN, TSV, SAVED_AS["json lines"]])
@pytest.mark.parametrize(
    ("name", "most"), [("BYTES", 50), ("ROWS", 1), ("COLUMNS", 2), ("CELLS", 5), ("CELL_LENGTH", 9)]
)
def test_a_limit_is_named(read, monkeypatch, content, name, most):
    limit = getattr(limits, name)._replace(most=most)
    monkeypatch.setattr(limits, name, limit)
    with pytest.raises(TooLarge, match=f"limit of {most} {limit.unit}"):
        read(content)


def test_the_xlsx_library_is_not_imported_for_csv(tmp_path):
    (tmp_path / "table.csv").write_text("file\na.jpg\n")
    program = (
        "import pathlib, sys; from picmesh_gateway.tables.reading import read_table;"
        "read_table(pathlib.Path('table.csv')); print('openpyxl' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path).strip() == b"False"
    )


@seeded
@given(
    captions=st.lists(st.text('abé€ ,;|\t"\n', max_size=12), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_reads_what_the_csv_module_writes(read, captions, delimiter, quoting, encoding):
    out = io.StringIO()
    rows = [(caption, f"{n}.jpg") for n, caption in enumerate(captions)]
    csv.writer(out, delimiter=delimiter, quoting=quoting).writerows([("caption", "file"), *rows])
    assert read(out.getvalue().encode(encoding)) == [
        (file, [("caption", caption.strip())] if caption.strip() else []) for caption, file in rows
    ]


@settings(seeded, max_examples=300)
@given(st.lists(st.text('a1 ,"', max_size=6), min_size=1, max_size=5))
def test_no_row_is_lost_without_a_refusal(read, cells):
    files = [f"{n}.jpg" for n in range(len(cells))]
    lines = [f"{file},{cell}" for file, cell in zip(files, cells, strict=True)]
    try:
        rows = read("\n".join(["file,caption,note", *lines]))
    except BadInput as error:
        assert "line " in str(error)  # noqa: PT017
    else:
        assert [file for file, _ in rows] == files
