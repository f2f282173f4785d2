"""Which files an `img` element stands for."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from selectolax.lexbor import LexborNode

from picmesh_services.crawler.spacers import THINNEST

Attributes = Mapping[str, str | None]

_LAZY_SRC = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-echo", "data-url")
_MOST_SOURCES = 50
_SRCSET = ("data-srcset", "data-lazy-srcset", "srcset")
# HTML, "parsing a srcset attribute": a URL ends at a space, so it may hold commas.
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+(?=\s|$)|\s*([^,]*))")
_DESCRIPTOR = re.compile(r"(\d{1,9}(?:\.\d+)?)[wx]")
_PIXELS = re.compile(r"\s*(\d{1,9})(?:px)?\s*")


def largest(srcset: str) -> str | None:
    """The URL of the widest or densest candidate."""

    def size(candidate: tuple[str, str]) -> float:
        described = _DESCRIPTOR.match(candidate[1])
        return float(described[1]) if described else 1

    candidates = _CANDIDATE.findall(srcset.rstrip(", \t\r\n"))
    return max(candidates, key=size)[0] if candidates else None


def sources_of(image: LexborNode) -> Iterator[str]:
    """Its plain source, and the largest of each set. The sizes in between would add only copies."""
    attributes = image.attributes
    # Beside a lazy-load attribute, `src` and the size are a placeholder's.
    if lazy := _first(attributes, _LAZY_SRC):
        yield lazy
    elif not _is_declared_spacer(attributes) and (plain := _first(attributes, ("src",))):
        yield plain
    sets = {"its own": _first(attributes, _SRCSET)}
    holder = image.parent
    beside = holder.traverse() if holder and holder.tag == "picture" else ()
    for source in (node for node in islice(beside, _MOST_SOURCES) if node.tag == "source"):
        # Sources for the same medium are one picture in several formats.
        sets.setdefault(source.attributes.get("media") or "", _first(source.attributes, _SRCSET))
    yield from filter(None, map(largest, sets.values()))


def _first(attributes: Attributes, names: tuple[str, ...]) -> str:
    return next(filter(None, ((attributes.get(name) or "").strip() for name in names)), "")


def _is_declared_spacer(attributes: Attributes) -> bool:
    sides = (_PIXELS.fullmatch(attributes.get(name) or "") for name in ("width", "height"))
    # Pages that leave the size to their style sheet may declare 0 by 0.
    return any(side and 0 < int(side[1]) < THINNEST for side in sides)
