"""Strings in formats that declare no encoding."""

import re

from picmesh.errors import BadInput
from picmesh.metadata.values import MAX_VALUE_LENGTH
from picmesh.text import decode

# Cameras keep their own binary records in comment fields.
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def undeclared(raw: bytes) -> str:
    """The text in `raw`, or nothing if it holds none."""
    raw = raw.strip(b"\0 ")
    if not raw or len(raw) > 10 * MAX_VALUE_LENGTH or _BINARY.search(raw):
        return ""
    try:
        return decode(raw)
    except BadInput:
        return ""
