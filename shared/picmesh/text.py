"""Bytes with no declared encoding, as text."""

from charset_normalizer import from_bytes

from picmesh.errors import BadInput

# A caption is too short for statistics: given every code page, "Dänemark" comes out as Urdu, and
# "°" in UTF-8 scores worse than "Â°". So the first of these that fits is taken.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252"]
# The library's measure of disorder is 2 for a lone "€", and up to 8 for control bytes.
_MOST_DISORDER = 4.0


def decode(content: bytes) -> str:
    """Read UTF-8, Windows-1252, or UTF-16 or UTF-32 with a byte-order mark, which is dropped."""
    matches = from_bytes(
        content,
        cp_isolation=_ENCODINGS,
        threshold=_MOST_DISORDER,
        preemptive_behaviour=False,
        enable_fallback=False,
    )
    if not matches:
        raise BadInput("This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding)))
