"""Locations: where a file is, as one string that every database and message can hold.

A location is `file://` and an absolute path, `s3://bucket/key`, `blob:` and a blob's name, or
`upload:` and a caller's key. Only `%`, control characters and bytes that are not UTF-8 are
percent-encoded, so a folder's location is a prefix of its files' and stays readable.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

FILE, S3, BLOB, UPLOAD = "file://", "s3://", "blob:", "upload:"

_UNSAFE = re.compile("[%\x00-\x1f\x7f\udc80-\udcff]")


def escape(name: str) -> str:
    return _UNSAFE.sub(lambda found: quote(found[0], errors="surrogateescape"), name)


def locate(address: str | Path) -> str:
    """The location of a path or of an `s3://` address, as a user gives it."""
    if isinstance(address, str) and address.startswith(S3):
        return escape(address.rstrip("/"))
    return FILE + escape(Path(address).expanduser().resolve().as_posix().rstrip("/"))


def address_of(location: str) -> str:
    """The path or address that `location` stands for, exactly as the system spells it."""
    return unquote(location.removeprefix(FILE), errors="surrogateescape") or "/"


def display(location: str) -> str:
    r"""`address_of`, with bytes that are not UTF-8 shown as `\xe9`."""
    return unquote(location.removeprefix(FILE), errors="backslashreplace") or "/"


def child(folder: str, name: str) -> str:
    return f"{folder}/{escape(name)}"


def parent(location: str) -> str:
    return location.rpartition("/")[0]


def within(location: str, folder: str) -> bool:
    """Whether `location` is `folder` or lies below it."""
    return location == folder or location.startswith(folder + "/")


def lineage(location: str) -> Iterator[str]:
    """`location`, and each folder above it."""
    while location:
        yield location
        location = parent(location)
