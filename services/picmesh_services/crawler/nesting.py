"""Refusing a page that nests its elements without end, before it is parsed whole.

For most tags, HTML's parser looks through all the elements that are open. A page of a million
`<div>` would take it hours, and it can be neither limited nor stopped.
"""

import re

from selectolax.lexbor import LexborHTMLParser

from picmesh.errors import TooLarge
from picmesh_services.crawler.words import ancestors

MAX_DEPTH = 2000

_PIECE = 16_384  # characters: too few to be slow, however they nest
_PROBE = "<style id=picmesh-probe>"  # it may stand anywhere, even between a table's rows
# A piece that began in one of these would take its text for tags.
_NOT_MARKUP = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)[\s>].*?(?:</\1|\Z)", re.DOTALL | re.IGNORECASE
)


def check_depth(html: str) -> None:
    """Parse it in pieces, each after the elements that the last one has left open."""
    if html.count("<") <= MAX_DEPTH:
        return
    html, start, reopened = _NOT_MARKUP.sub("", html), 0, ""
    while start < len(html):
        end = html.find("<", start + _PIECE)
        end = len(html) if end < 0 else end
        tree = LexborHTMLParser(reopened + html[start:end] + _PROBE)
        if probe := tree.css_first("#picmesh-probe"):
            still_open = [f"<{outer.tag}>" for outer in ancestors(probe, MAX_DEPTH + 1)]
            if len(still_open) > MAX_DEPTH:
                raise TooLarge(f"its elements are nested beyond the limit of {MAX_DEPTH:,} levels")
            reopened = "".join(reversed(still_open))
        start = end
