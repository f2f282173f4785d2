"""The words around a picture in a page (WebSeer, section 4)."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

from selectolax.lexbor import LexborNode

MAX_CHARACTERS = 2000
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_ANY_HEADING = ",".join(HEADINGS)
_CAPTIONS = "figcaption, caption, [class*=caption i], .gallerytext"
_INLINE = {
    *("a", "abbr", "b", "bdi", "big", "cite", "code", "em", "font", "i", "mark", "q", "s"),
    *("small", "span", "strong", "sub", "sup", "time", "tt", "u", "wbr", "-comment", "-text"),
}
_ASIDES = ("nav", "aside", "footer")
_CARD_LEVELS = 5
_MOST_LEVELS = 100

T = TypeVar("T")


def tidy(text: str) -> str:
    """On one line, without the NULs that databases refuse or the hyphens that are not shown."""
    return " ".join(text.replace("\0", " ").replace("\xad", "").split())[:MAX_CHARACTERS]


def text_of(node: LexborNode) -> str:
    """As it reads: blocks and line breaks part words, and inline markup does not."""
    parts = []
    for inner in islice(node.traverse(include_text=True), MAX_CHARACTERS):
        if inner.tag not in _INLINE or ((before := inner.prev) and before.tag not in _INLINE):
            parts.append(" ")
        parts.append(inner.text_content or "")
    return tidy("".join(parts))


def ancestors(node: LexborNode, most: int = _MOST_LEVELS) -> Iterator[LexborNode]:
    """From the parent upwards, short of the body."""
    for _ in range(most):
        if (parent := node.parent) is None or parent.tag in ("body", "html"):
            return
        yield (node := parent)


class Surroundings:
    """Captions and headings in one page. Show it the headings in the order of the document."""

    def __init__(self) -> None:
        self._latest: dict[int, LexborNode] = {}
        self._known: dict[tuple[object, int], Any] = {}

    def pass_heading(self, heading: LexborNode) -> None:
        self._latest[_region(heading)] = heading

    def caption(self, node: LexborNode) -> str:
        """That of its figure, or of a box that is marked up as content management systems do."""
        for figure in (outer for outer in ancestors(node) if outer.tag == "figure"):
            if text := self._once(_own_caption, figure):
                return text
        for card in self._cards(node):
            # WordPress gives the class to the box as well, and `css` includes the node itself.
            for found in card.css(_CAPTIONS):
                if not found.css_first("img") and (text := text_of(found)):
                    return text
        return ""

    def heading(self, node: LexborNode) -> str:
        """The last one before it. On a card, it may come between the picture and the text."""
        heading = self._latest.get(_region(node))
        for card in self._cards(node):
            own = card.css(_ANY_HEADING)
            if len(own) == 1 and card.css(f"{_ANY_HEADING},p")[0].tag != "p":
                heading = own[0]
            if own:
                break
        return self._once(text_of, heading) if heading else ""

    def _cards(self, node: LexborNode) -> Iterator[LexborNode]:
        """The boxes around `node` that hold no other picture, from the inside out."""
        for outer in ancestors(node, _CARD_LEVELS):
            if not self._once(_holds_one_picture, outer):
                return
            yield outer

    def _once(self, question: Callable[[LexborNode], T], node: LexborNode) -> T:
        """Or a gallery would cost the square of its size."""
        if (key := (question, node.mem_id)) not in self._known:
            self._known[key] = question(node)
        answer: T = self._known[key]
        return answer


def _own_caption(figure: LexborNode) -> str:
    return next((text_of(child) for child in figure.iter() if child.tag == "figcaption"), "")


def _holds_one_picture(box: LexborNode) -> bool:
    return len(box.css("img:not(noscript img)")) <= 1 and len(box.css("a")) <= 8


def _region(node: LexborNode) -> int:
    """A sidebar's headings say nothing of the article's pictures, nor the other way round."""
    return next((outer.mem_id for outer in ancestors(node) if outer.tag in _ASIDES), 0)
