"""Dates as archives write them: a day, a month, a decade, a range, often with a doubt attached.

A date is read as the period that certainly holds it. "c. 1920" is 1920, "late 1930s" is the whole
decade, and 01/02/2024 is the year, since it names either of two days.
"""

import re
import unicodedata
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

_LONGEST = 100  # characters; anything longer is prose

# English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # juin or juillet
}
_ROMAN_MONTHS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_ORDINALS = {"seventeenth": 17, "eighteenth": 18, "nineteenth": 19, "twentieth": 20}

# Words and signs that qualify a date without moving it out of the period that it names.
_QUALIFIERS = re.compile(
    r"""(?<![a-z])(?:
        c(?!\.?$)|ca|cca|circa|about|around|approx(?:imately)?|probably|possibly|um|vers|hacia
        |between|from|zwischen|entre|in|on|the|of|de|del|le|ad|ce|dated|copyright
        |early|mid|late|spring|summer|autumn|fall|winter
        |(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?
    )(?![a-z])[.-]?
    |(?<=\d)(?:st|nd|rd|th|eme|e)\b | (?<=\b1)er\b
    |(?<=\d{4}-\d\d-\d\d)(?:z|[+-]\d\d:\d\d)$
    |[\[\]()~%©]""",
    re.VERBOSE,
)
_CLOCK = re.compile(
    r"""(?:(?<=\d)t|\s(?:at\s)?)
    (?P<hour>\d\d?)
    (?: :(?P<minute>\d\d) (?::(?P<second>\d\d))?
      | (?<=t\d\d) (?:(?P<packed_minute>\d\d) (?P<packed_second>\d\d)?)?
      | (?=\s?[ap]\.?m\b) )
    (?:[.,](?P<fraction>\d+))?
    (?:\s?(?P<half>[ap])\.?m\b\.?)?
    (?:\s?(?: z\b | utc\b | (?!oct|sept)[a-z]{2,3}t\b | [+-]\d\d(?::?\d\d)?(?![\d/.-]) ))*""",
    re.VERBOSE,
)
_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-:/.年년 ] ?(\d\d?|[xu]{2})(?:[-:/.月월 ] ?(\d\d?|[xu]{2}))?)?[年月日년월일]?"
)
_PACKED = re.compile(r"(\d{4})(\d\d)(\d\d)")
_ISO_WEEK = re.compile(r"(\d{4})-?w(\d\d)(?:-?(\d))?")
_DECADE = re.compile(r"(\d{3})(?:0 ?['’]?s|0er(?: jahre)?|[-xu_?])\??")
# "1800s" is the century. In a picture archive, "1900s" and "2000s" are decades.
_HUNDREDS = re.compile(r"(?:(\d\d)[-xu_?]{2}|(1[0-8])00['’]?s)\??")
_CENTURY_WORDS = ("century", "centuries", "cent", "c", "jahrhundert", "jh", "siecle", "eeuw")
_RANGE_SIGN = re.compile(r"\.\.|[-/–—,&]|\b(?:to|and|or|until|bis|und|et)\b")
# A start, and the last two figures of the end: 1914-18, 1920s-30s, 1921-03-12/15.
_SHORT_RANGE = re.compile(r"(\d\d|\d{4}-\d\d-)\d\ds?\?? (\d\ds?)\??")
_WORD = re.compile(r"\d+|[^\d\s.,/–—?-]+")


class Period(NamedTuple):
    """The days from `first` to `last`, both included."""

    first: date
    last: date


def parse_period(text: str) -> Period | None:
    """The period that `text` names. None if it is no date, or has an open end ("before 1920")."""
    words = _plain(text)
    words = " ".join(_QUALIFIERS.sub(" ", _CLOCK.sub(" ", words)).split()).strip("., ")
    return _single(words) or _range(words)


def parse_moment(text: str) -> datetime | None:
    """The local time that `text` gives, without its zone, or else the start of its period."""
    period = parse_period(text)
    if period is None:
        return None
    clock = _CLOCK.search(_plain(text)) if period.first == period.last else None
    return datetime.combine(period.first, _time(clock) if clock else time.min)


def _plain(text: str) -> str:
    """Lower case, without accents or the padding that EXIF allows."""
    text = text.strip("\0 \t\r\n")
    if len(text) > _LONGEST:
        return ""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    return text.lower()


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    try:
        return time(
            hour,
            int(clock["minute"] or clock["packed_minute"] or 0),
            int(clock["second"] or clock["packed_second"] or 0),
            int((clock["fraction"] or "").ljust(6, "0")[:6]),
        )
    except ValueError:
        return time.min


def _single(text: str) -> Period | None:
    """One day, month, year, decade or century."""
    if match := _HUNDREDS.fullmatch(text):
        return _years(int(match[1] or match[2]) * 100, 100)
    if match := _DECADE.fullmatch(text):
        return _years(int(match[1]) * 10, 10)
    text = text.strip("?., ")
    if match := _YEAR_FIRST.fullmatch(text) or _PACKED.fullmatch(text):
        year, month, day = (int(part) if part and part.isdigit() else 0 for part in match.groups())
        if text == f"{year}/{(year + 1) % 100:02}":
            return _years(year, 2)  # a season, as in 1911/12
        return _calendar(year, month, day)
    if match := _ISO_WEEK.fullmatch(text):
        return _week(*match.groups())
    words = _WORD.findall(text)
    if len(words) == 2 and _part(words[1]) == "century":
        ordinal = int(words[0]) if words[0].isdecimal() else _ORDINALS.get(words[0], 0)
        return _years((ordinal - 1) * 100, 100)
    return _spelled(words)


def _spelled(words: list[str]) -> Period | None:
    """A year with a month, named or in figures, and perhaps a day, in any usual order."""
    years = [word for word in words if _part(word) == "year"]
    figures = [int(word) for word in words if _part(word) == "figure"]
    months = [month for word in words if (month := _month(word))]
    if len(years) != 1 or 1 + len(figures) + len(months) != len(words):
        return None
    year = int(years[0])
    match months, figures:
        case [month], []:
            return _calendar(year, month)
        case [month], [day]:
            return _calendar(year, month, day)
        case [], [month] if words[-1] == years[0]:
            return _calendar(year, month)
        case [], [one, other] if words[-1] == years[0]:
            readings = {_calendar(year, one, other), _calendar(year, other, one)} - {None}
            return _calendar(year) if len(readings) > 1 else next(iter(readings), None)
    return None


def _month(word: str) -> int | None:
    return _ROMAN_MONTHS.index(word) + 1 if word in _ROMAN_MONTHS else _MONTHS.get(word)


def _part(word: str) -> str | None:
    """What part of a date a word can be."""
    if word.isdecimal():
        return {1: "figure", 2: "figure", 4: "year"}.get(len(word))
    return "century" if word in _CENTURY_WORDS else "month" if _month(word) else None


def _range(text: str) -> Period | None:
    """Two dates, either of which may leave out what they share."""
    for sign in _RANGE_SIGN.finditer(text):
        left, right = text[: sign.start()].strip(), text[sign.end() :].strip()
        if short := _SHORT_RANGE.fullmatch(f"{left} {right}"):
            right = short[1] + short[2]
        start, end = _completed(left, right), _completed(right, left)
        if start and end and start.first <= end.first:
            return Period(start.first, max(start.last, end.last))
    return None


def _completed(side: str, other: str) -> Period | None:
    """One side of "May 3-5, 1921" or "19th-20th century", with what it lacks from the other."""
    words, others = _WORD.findall(side), _WORD.findall(other)
    parts = set(map(_part, words))
    lacking = ({"year", "century", "month"} if "figure" in parts else {"year", "century"}) - parts
    borrowed = [word for word in others if _part(word) in lacking]
    # Figures alone are not completed: that would make a range of a faulty date like 2024-13-01.
    named = not {"month", "century"}.isdisjoint(map(_part, words + others))
    whole = _single(" ".join(words + borrowed)) if words and borrowed and named else None
    return whole or _single(side)


def _week(year: str, week: str, day: str | None) -> Period | None:
    try:
        first, last = (date.fromisocalendar(int(year), int(week), int(day or n)) for n in (1, 7))
    except ValueError:
        return None
    return Period(first, last)


def _years(first: int, count: int) -> Period | None:
    start, end = _calendar(first), _calendar(first + count - 1)
    return Period(start.first, end.last) if start and end else None


def _calendar(year: int, month: int = 0, day: int = 0) -> Period | None:
    """A year, month or day. Zero stands for a part that is not known, as in IPTC."""
    # Beyond these, four digits are a serial number or a placeholder such as 0000 or 9999.
    if not 1000 <= year < 2200:
        return None
    try:
        if not month:
            return None if day > 12 else Period(date(year, 1, 1), date(year, 12, 31))
        first = date(year, month, day or 1)
    except ValueError:
        return None
    if day:
        return Period(first, first)
    return Period(first, (first + timedelta(days=31)).replace(day=1) - timedelta(days=1))
