from datetime import date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from picmesh_gateway.dates import Period, parse_moment, parse_period

seeded = settings(derandomize=True, deadline=None)

SPELLINGS = {
    "1921-03-12/1921-03-12": [
        "1921-03-12", "1921/3/12", "19210312", "1921:03:12 10:11:12\0", "1921-03-12T23:59-05:00",
        "1921-03-12Z", "12 March 1921", "March 12th, 1921", "1921 March 12", "12-Mar-1921",
        "12. März 1921", "12 de marzo de 1921", "12.III.1921", "1921年3月12日", "1921-W10-6",
        "Sat, 12 Mar 1921 10:11:12 GMT", "１９２１-０３-１２",
    ],
    "1999-12-31/1999-12-31": ["31.12.1999", "12/31/1999", "31-12-1999 23:59"],
    "2024-05-05/2024-05-05": ["05/05/2024"],
    "1914-08-01/1914-08-01": ["1er août 1914"],
    "1920-02-01/1920-02-29": ["1920-02", "February 1920", "Feb. 1920", "02/1920", "19200200"],
    "1920-01-01/1920-12-31": [
        "1920", "c. 1920", "ca. 1920", "c1920", "[1920?]", "circa 1920", "um 1920", "1920~",
        "Summer 1920", "1920-00-00", "1920-XX-XX",
        "01/02/1920",  # either of two days
    ],
    "1930-01-01/1939-12-31": ["1930s", "1930's", "late 1930s", "1930er Jahre", "[193-?]", "193X"],
    "1900-01-01/1909-12-31": ["1900s"],
    "1800-01-01/1899-12-31": [
        "19th century", "mid-19th c.", "nineteenth century", "19. Jh.", "18--", "1800s",
    ],
    "1800-01-01/1999-12-31": ["19th-20th century", "late 19th to early 20th century"],
    "1914-01-01/1918-12-31": [
        "1914-1918", "1914–18", "1914-18", "1914/1918", "c. 1914 - c. 1918", "1914..1918",
        "between 1914 and 1918", "1914 or 1918",
    ],
    "1911-01-01/1912-12-31": ["1911/12", "1911–12", "Winter 1911/12"],
    "1911-12-01/1911-12-31": ["1911-12"],
    "1920-01-01/1939-12-31": ["1920s-1930s", "1920s-30s"],
    "1921-03-01/1921-04-30": ["March-April 1921", "1921 March-April", "1921-03/1921-04"],
    "1921-05-03/1921-05-05": [
        "3-5 May 1921", "May 3-5, 1921", "1921 May 3-5", "1921-05-03/05",
        "1921-05-03T10:00/1921-05-05T11:00", "1921-05-03 10:00 - 1921-05-05 11:00",
    ],
}  # fmt: skip


@pytest.mark.parametrize(
    ("text", "days"), [(text, days) for days, texts in SPELLINGS.items() for text in texts]
)
def test_period(text, days):
    assert parse_period(text) == Period(*map(date.fromisoformat, days.split("/")))


@pytest.mark.parametrize(
    "text",
    [
        "", "n.d.", "unknown", "0000:00:00 00:00:00", "    :  :     :  :  ", "9999", "45000",
        "2023-02-29", "2024-13-01", "31/02/2024", "12/03/21", "1918-1914", "before 1920", "1920-",
        "1920 BC", "Room 1920", "March", "2024-W60", "1920 " * 1000,
    ],
    ids=lambda text: text[:20],
)  # fmt: skip
def test_what_is_not_certain_is_no_date(text):
    assert parse_period(text) is None
    assert parse_moment(text) is None


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024:01:02 10:11:12", "2024-01-02 10:11:12"),
        ("2024-01-02T23:11:12.5-08:00", "2024-01-02 23:11:12.500"),
        ("20240102T1011", "2024-01-02 10:11"),
        ("2024-01-02T10Z", "2024-01-02 10:00"),
        ("Jan 2, 2024, 3:04 PM", "2024-01-02 15:04"),
        ("2 January 2024 at 12 a.m.", "2024-01-02 00:00"),
        ("Tue Oct  1 10:11:12 CEST 2024", "2024-10-01 10:11:12"),
        ("2024:01:02 25:61:00", "2024-01-02 00:00"),
        ("01/02/2024 10:11", "2024-01-01 00:00"),
        ("1930s", "1930-01-01 00:00"),
    ],
)
def test_moment_is_the_local_time_or_the_start(text, moment):
    assert parse_moment(text) == datetime.fromisoformat(moment)


@seeded
@given(
    st.datetimes(datetime(1000, 1, 1), datetime(2199, 12, 31)),
    st.sampled_from(
        ["%Y-%m-%dT%H:%M:%S+02:00", "%Y:%m:%d %H:%M:%S", "%Y%m%dT%H%M%SZ", "%d %B %Y %I:%M:%S %p"]
    ),
)
def test_a_written_moment_reads_back(moment, style):
    assert parse_moment(moment.strftime(style)) == moment.replace(microsecond=0)


@seeded
@given(
    st.dates(date(1000, 1, 1), date(2199, 12, 31)),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m-%d-%Y"]),
)
def test_the_period_holds_the_day_in_either_order(day, style):
    first, last = parse_period(day.strftime(style))
    assert first <= day <= last


PIECES = [
    "1921",
    "9999",
    "0",
    "12",
    "31",
    "19",
    "may",
    "c",
    "s",
    "t",
    "w",
    "x",
    "century",
    "٣",
    "²",
]


@settings(seeded, max_examples=500)
@given(st.lists(st.sampled_from([*PIECES, *" -/.:,?"]), max_size=9).map("".join) | st.text())
def test_any_text_gives_an_ordered_period_or_none(text):
    period, moment = parse_period(text), parse_moment(text)
    if period is None:
        assert moment is None
    else:
        assert moment.date() == period.first <= period.last
