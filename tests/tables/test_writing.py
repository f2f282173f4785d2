import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from picmesh_gateway.tables.writing import write_csv


def written(records, columns):
    out = io.StringIO(newline="")
    write_csv(records, columns, out)
    return out.getvalue()


def test_columns_decide_what_is_written():
    records = [{"file": "a.jpg", "caption": 'The "Ann", at sea', "id": "7"}, {"file": "b.jpg"}]
    assert written(records, ["file", "caption"]) == (
        'file,caption\r\na.jpg,"The ""Ann"", at sea"\r\nb.jpg,\r\n'
    )


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", " =1", "＝1"])
def test_a_formula_is_marked_as_text(text):
    rows = list(csv.reader(io.StringIO(written([{text: text}], [text]))))
    assert rows == [[f"'{text}"], [f"'{text}"]]


def test_nor_does_one_appear_where_lines_are_split_at_semicolons():
    assert written([{"keywords": "sea;=1+1"}], ["keywords"]) == "keywords\r\nsea;'=1+1\r\n"


CELLS = st.text("aé東1 '=-+@,;\"\n\t", min_size=1, max_size=10).map(str.strip).filter(bool)


@settings(
    derandomize=True,
    deadline=None,
    max_examples=200,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(CELLS, CELLS), max_size=4), st.sampled_from(["a.jpg", "-b, c.jpg"]))
def test_a_written_table_reads_back(read, cells, file):
    records = [{"file": file, "caption": caption, "shelf": shelf} for caption, shelf in cells]
    assert read(written(records, ["caption", "file", "shelf"])) == [
        (file, [("caption", caption), ("shelf", shelf)]) for caption, shelf in cells
    ]
