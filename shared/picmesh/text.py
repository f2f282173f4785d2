"""Bytes with no declared encoding, as text."""

from charset_normalizer import from_bytes

from picmesh.errors import BadInput


def decode(content: bytes) -> str:
    """Read UTF-8, Windows-1252, or UTF-16 or UTF-32 with a byte-order mark, which is dropped."""
    # A caption is too short to tell a hundred code pages apart: given them all, "Dänemark" comes
    # out as Urdu. The default threshold would refuse one that is rich in signs, like "½ ©1990".
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        threshold=1.0,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise BadInput("This is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)
