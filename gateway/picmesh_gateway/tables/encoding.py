"""A table's bytes as text. A code page that cannot be read for certain is refused."""

from charset_normalizer import from_bytes

from picmesh.errors import BadInput

# In order of preference. Left to choose, the library takes many Western tables for something else.
_READ = ["utf_32", "utf_16", "utf_8", "cp1252"]
# Almost any bytes are Windows-1252. Text in another script gives itself away by making more sense
# in one of these, though a table is often too short to tell which.
_RIVALS = ["cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "cp950", "gb18030"]
_MARGIN = 0.2  # in the library's measure of disorder


def table_text(content: bytes) -> str:
    matches = from_bytes(
        content,
        cp_isolation=_READ + _RIVALS,
        threshold=float("inf"),  # Unicode that decodes is right, however odd its text
        preemptive_behaviour=False,
        enable_fallback=False,
    )
    readings = {name: match for match in matches for name in match.could_be_from_charset}
    name = next((name for name in _READ if name in readings), None)
    least = min((match.chaos for match in matches), default=0)
    if name is None or (name == "cp1252" and readings[name].chaos >= least + _MARGIN):
        raise BadInput(
            "it is not text in UTF-8, UTF-16 or Windows-1252. If it is in another code page, such "
            'as Windows-1251 or Shift JIS, save it again as "CSV UTF-8" or xlsx.'
        )
    return str(readings[name])
