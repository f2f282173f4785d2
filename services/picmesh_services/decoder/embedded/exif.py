"""The words in EXIF tags."""

import io
import math
from collections.abc import Iterator
from dataclasses import dataclass

from PIL.ExifTags import GPS, IFD, Base

from picmesh.metadata.values import FILE_DATE, Entry, camera_name, position
from picmesh_services.decoder.embedded.ifd import Directory, directories
from picmesh_services.decoder.embedded.strings import undeclared


@dataclass(frozen=True)
class Exif:
    main: Directory
    photo: Directory
    gps: Directory

    @classmethod
    def under(cls, main: Directory) -> "Exif":
        return cls(main, main.child(IFD.Exif), main.child(IFD.GPSInfo))

    def entries(self) -> Iterator[Entry]:
        main, photo = self.main, self.photo
        yield "caption", _text(main, Base.ImageDescription)
        yield "caption", _windows_text(main, Base.XPComment)
        yield "caption", _user_comment(photo)
        yield "title", _windows_text(main, Base.XPTitle)
        yield "title", _windows_text(main, Base.XPSubject)
        for name in f"{_text(main, Base.Artist)};{_windows_text(main, Base.XPAuthor)}".split(";"):
            yield "creator", name
        # The photographer's notice, then the editor's.
        for notice in main.raw(Base.Copyright).split(b"\0")[:2]:
            yield "rights", undeclared(notice)
        yield "camera", camera_name(_text(main, Base.Make), _text(main, Base.Model))
        yield "date", _text(photo, Base.DateTimeOriginal) or _text(main, Base.DateTimeOriginal)
        yield FILE_DATE, _text(photo, Base.DateTimeDigitized) or _text(main, Base.DateTime)
        latitude = self._degrees(GPS.GPSLatitude, GPS.GPSLatitudeRef)
        yield "gps", position(latitude, self._degrees(GPS.GPSLongitude, GPS.GPSLongitudeRef))
        for keyword in _windows_text(main, Base.XPKeywords).split(";"):
            yield "keywords", keyword

    def _degrees(self, tag: int, hemisphere: int) -> float:
        parts = self.gps.numbers(tag)[:3] or [math.nan]
        degrees: float = sum(part / 60**place for place, part in enumerate(parts))
        return -abs(degrees) if self.gps.raw(hemisphere)[:1] in (b"S", b"W") else degrees


def parse(block: bytes) -> list[Exif]:
    """The EXIF in a block as JPEG, PNG and the like store it: one, or none."""
    main = next(directories(io.BytesIO(block.removeprefix(b"Exif\0\0"))), None)
    return [Exif.under(main)] if main else []


def _text(directory: Directory, tag: int) -> str:
    # Cameras leave old memory after the terminator.
    return undeclared(directory.raw(tag).partition(b"\0")[0])


def _windows_text(directory: Directory, tag: int) -> str:
    return directory.raw(tag).decode("utf-16-le", "ignore").partition("\0")[0]


def _user_comment(photo: Directory) -> str:
    raw = photo.raw(Base.UserComment)
    code, body = raw[:8], raw[8:]
    if code == b"UNICODE\0":
        # Writers disagree on the byte order. Spaces, digits and Latin letters betray it.
        balance = body[1::2].count(0) - body[::2].count(0)
        little = balance > 0 if balance else photo.tiff.order == "<"
        if body.startswith((b"\xff\xfe", b"\xfe\xff")):
            little = body[0] == 0xFF
        return body.decode("utf-16-le" if little else "utf-16-be", "ignore").partition("\0")[0]
    if code not in (b"ASCII\0\0\0", b"JIS\0\0\0\0\0", bytes(8)):
        body = raw  # Many programs leave the code out.
    return undeclared(body.partition(b"\0")[0])
