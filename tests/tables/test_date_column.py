import pytest

from picmesh.errors import BadInput


@pytest.fixture
def dates(read):
    def dates(*values, **options):
        table = "file,date\n" + "".join(f"a.jpg,{value}\n" for value in values)
        return [value for _, [(_, value)] in read(table, **options)]

    return dates


def test_one_plain_value_settles_the_column(dates):
    assert dates("01/02/2024", "31/12/1999") == ["2024-02-01", "1999-12-31"]
    assert dates("1/2/2024 9:30", "12/31/1999") == ["2024-01-02 9:30", "1999-12-31"]
    assert dates("01.02.1921 - 15.02.1921") == ["1921-02-01 - 1921-02-15"]


def test_other_values_stay_as_written(dates):
    values = ["c. 1920", "1911", "n.d.", "31/02/2024", "12.-14.03.1921", "2024-01-02", "3/4/21"]
    assert dates(*values) == values


def test_an_open_order_is_refused_until_stated(dates):
    with pytest.raises(BadInput, match=r"'01/02/2024' on line 3 .*--date-order dmy"):
        dates("05/05/2024", "01/02/2024")
    assert dates("01/02/2024", date_order="dmy") == ["2024-02-01"]
    assert dates("01/02/2024", date_order="mdy") == ["2024-01-02"]


def test_both_orders_in_one_column(dates):
    assert dates("13/01/2024", "01/13/2024") == ["2024-01-13", "2024-01-13"]
    with pytest.raises(BadInput, match=r"both orders: '13/01/2024' on line 2 and .* line 3"):
        dates("13/01/2024", "01/13/2024", "01/02/2024")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["7742", "45000.5", "1950"], "'7742' on line 2 is a spreadsheet's count of days"),
        (["3/12/21", "12-Mar-21", "1950"], "'3/12/21' on line 2 has no century"),
    ],
)
def test_a_column_that_a_spreadsheet_damaged_is_refused(dates, values, message):
    with pytest.raises(BadInput, match=message):
        dates(*values)
