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
# A card is a small box around one picture, and all its words are about that picture.
_CARD_LEVELS, _CARD_LINKS, _CARD_ELEMENTS = 5, 8, 500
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
            if text := self._once(_marked_caption, card):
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
            if not self._once(_is_card, outer):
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


def _marked_caption(card: LexborNode) -> str:
    # WordPress gives the class to the box as well, and `css` includes the node itself.
    captions = (found for found in card.css(_CAPTIONS) if not found.css_first("img"))
    return next(filter(None, map(text_of, captions)), "")


def _is_card(box: LexborNode) -> bool:
    """It stops at the first sign of more, since `box` may hold the rest of the page."""
    pictures = links = 0
    for elements, inner in enumerate(box.traverse(), 1):
        links += inner.tag == "a"
        if inner.tag == "img":  # one in a `noscript` only repeats one that a script loads
            pictures += all(outer.tag != "noscript" for outer in ancestors(inner, _CARD_LEVELS))
        if pictures > 1 or links > _CARD_LINKS or elements > _CARD_ELEMENTS:
            return False
    return True


def _region(node: LexborNode) -> int:
    """A sidebar's headings say nothing of the article's pictures, nor the other way round."""
    return next((outer.mem_id for outer in ancestors(node) if outer.tag in _ASIDES), 0)
