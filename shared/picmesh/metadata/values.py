"""From values as they were written to texts worth showing and searching."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import datetime
from itertools import islice

from picmesh.v1.service_pb2 import Text

Entry = tuple[str, str]
"""A field and one of its values, as written."""

FILE_DATE = "file date"
"""The field for when a picture was scanned or saved. It counts only if nothing else dates it."""

MAX_VALUE_LENGTH = 10_000
MAX_SOURCE_VALUES = 1_000
MAX_SOURCE_LENGTH = 50_000

# A terminal's colour codes, controls, and what is not a character.
_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]"
)
_MACHINE_DATE = re.compile(
    r"(\d{4})(?:[-:/](\d\d)(?:[-:/](\d\d)"
    r"(?:[T ](\d\d):(\d\d)(?::(\d\d))?(?:[.,]\d+)? ?(?:Z|[-+]\d\d:?\d\d)?)?)?)?",
    re.ASCII,
)
_COMPACT_DATE = re.compile(r"^(\d{4})(\d\d)(\d\d)(?=$|[T ])", re.ASCII)
# By how many parts are known. An hour without its minutes is left out.
_ISO_LENGTHS = {1: 4, 2: 7, 3: 10, 4: 10, 5: 16, 6: 19}
_MIDNIGHT_ON_EPOCH = ("1904-01-01T00:00:00", "1970-01-01T00:00:00")

# What cameras, encoders and scanners write when the user has written nothing.
_BOILERPLATE = re.compile(
    r"""
    (?-i:(?:[A-Z0-9]+\ ){0,4}DIGITAL\ CAMERA) | digital\ (?:still\ )?camera | my\ beautiful\ picture
    | (?:sony|minolta|konica\ minolta)\ dsc | samsung(?:\ csc|\ camera\ pictures)?
    | <[^<>]*(?:digimax|samsung|kenox)[^<>]*> | dcim[\\/].* | exif_?jpeg\w* | exif\ jpeg
    | default | none | null | screenshot | user\ ?comments? | binary\ comment
    | (?:created|made|generated|processed|compressed|optimi[sz]ed|converted|cropped|edited)
      \ (?:with|by|using)\ (?:the\ )?
      (?:gimp|openjpeg|imagemagick|vsco|picsart|ezgif|gifsicle|jpeg-?recompress|jpegmini).*
    | creator:\ (?:gd-jpeg|xv\ ).* | lavc\d[\d.]* | lead\ technologies\ inc.* | kakadu-v\d.*
    | file\ written\ by\ adobe.* | intel\(r\)\ (?:ipp\ )?jpeg.* | applemark
    | acd\ systems\ digital.* | cmp\d[\w.]*\ 0x[0-9a-f]+
    | (?:imagej=|<\?xml|\{"shape":).* | oplus_\d+ | [0-9a-f]{32,}
    | filter:.*\bsceneMode:.*
    | copyright,?\ ?(?:\d{4})? | \(c\)\ by\ \S+\ user
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_FILLED_IN_BY_MACHINES = frozenset({"caption", "title", "creator", "rights"})


def to_texts(sources: Mapping[str, Iterable[Entry]]) -> list[Text]:
    """Clean and bound the entries of each source, keeping their order."""
    found = [
        (field, value, source)
        for source, entries in sources.items()
        for field, value in _clean_entries(entries)
    ]
    dated = any(field == "date" for field, _, _ in found)
    cameras = [value.casefold() for field, value, _ in found if field == "camera"]
    return [
        Text(field="date" if field == FILE_DATE else field, value=value, source=source)
        for field, value, source in found
        if not (field == FILE_DATE and dated)
        and not (field in _FILLED_IN_BY_MACHINES and _names_camera(value, cameras))
    ]


def tidy_date(written: str) -> str:
    """ISO 8601 to the precision known; free text as it is; nothing for a date that was never set.

    The time is the one on the photographer's clock, so its zone is dropped.
    """
    written = _COMPACT_DATE.sub(r"\1-\2-\3", written)
    written = written.rstrip(": ")  # EXIF leaves unknown parts blank: "1998:  :     :  :  "
    match = _MACHINE_DATE.fullmatch(written)
    if not match:
        return written if written.strip("0:-/.TZ+ ") else ""
    parts = [int(part) for part in match.groups() if part]
    if len(parts) == 2 and parts[1] > 12:
        return written  # "1914-18"
    # Unknown parts are written as zeros, and one impossible part leaves those before it true.
    for known in range(len(parts), 0, -1):
        year, month, day, hour, minute, second = parts[:known] + [1, 1, 1, 0, 0, 0][known:]
        try:
            iso = datetime(year, month, day, hour, minute, second).isoformat()
        except ValueError:
            continue
        return "" if iso in _MIDNIGHT_ON_EPOCH and known > 3 else iso[: _ISO_LENGTHS[known]]
    return ""


def position(latitude: float, longitude: float) -> str:
    """The value of `gps`. Nothing for 0,0, which is what a receiver without a fix writes."""
    if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
        return f"{latitude:.6f},{longitude:.6f}"
    return ""


def camera_name(make: str, model: str) -> str:
    """Make and model as one name: "NIKON CORPORATION" and "NIKON D70" are a "NIKON D70"."""
    brand = make.casefold().split()[:1]
    if brand and brand[0] in model.casefold():
        return model
    return " ".join(f"{make} {model}".split())


def _clean_entries(entries: Iterable[Entry]) -> list[Entry]:
    kept: dict[Entry, None] = {}
    room = MAX_SOURCE_LENGTH
    for field, written in islice(entries, 10 * MAX_SOURCE_VALUES):
        value = _clean(field, written)
        if value and len(value) <= room and (field, value) not in kept:
            kept[field, value] = None
            room -= len(value)
    return list(kept)[:MAX_SOURCE_VALUES]


def _clean(field: str, written: str) -> str:
    lines = written.strip()[:MAX_VALUE_LENGTH].splitlines()
    value = "\n".join(" ".join(_UNPRINTABLE.sub("", line).split()) for line in lines)
    value = unicodedata.normalize("NFC", value)[:MAX_VALUE_LENGTH].strip()
    if field in ("date", FILE_DATE):
        return tidy_date(value)
    if not value.strip(".-_*?\ufffd "):
        return ""
    if field in _FILLED_IN_BY_MACHINES and _BOILERPLATE.fullmatch(value):
        return ""
    return value


def _names_camera(value: str, cameras: list[str]) -> bool:
    """Whether `value` is only a camera's name, or its make in capitals. "Apple" may be a title."""
    makes = [camera.split()[0].upper() for camera in cameras]
    return value.casefold() in cameras or value in makes
