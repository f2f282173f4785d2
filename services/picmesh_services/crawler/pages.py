"""A page's links, and its pictures with their words (WebSeer, sections 4 and 6.1). Pure."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode
from w3lib.encoding import html_body_declared_encoding, html_to_unicode

from picmesh.errors import BadInput
from picmesh.text import decode
from picmesh.urls import MAX_URL_CHARACTERS, names_picture, resolve
from picmesh.v1.crawl_pb2 import WebLink, WebPage, WebPicture, WebText
from picmesh_services.crawler import robots
from picmesh_services.crawler.nesting import check_depth
from picmesh_services.crawler.sources import sources_of
from picmesh_services.crawler.words import HEADINGS, Surroundings, ancestors, text_of, tidy

MAX_LINKS = 50_000
MAX_PICTURES = 10_000
MAX_LINK_CHARACTERS = 200  # kept in case the link turns out to lead to a picture
MAX_TEXTS = 12  # for one picture on one page

_OF_INTEREST = ",".join(
    [*HEADINGS, "img", "a[href]", "area[href]", "frame[src]", "iframe[src]", "link[rel~=next]"]
)
_UNREAD = "script, style, svg, a.headerlink"  # the last is the pilcrow of generated documentation
_PREVIEW_IMAGES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image")
_REFRESH = re.compile(r"""url\s*=\s*["']?([^"']+)""", re.IGNORECASE)
_NOT_A_PAGE = re.compile(
    r"[^?]*/[^?/]*\.(7z|avi|bz2|css|csv|deb|dmg|docx?|epub|exe|gz|ico|iso|js|json|m4[av]|mkv|mov"
    r"|mp[34]|msi|ogg|pdf|pptx?|rar|rpm|svgz?|tar|tgz|ttf|wav|webm|whl|woff2?|xlsx?|xz|zip)(\?|$)",
    re.IGNORECASE,
)

_resolve_again = lru_cache(maxsize=4096)(resolve)


def read_page(
    content: bytes, url: str, charset: str | None = None, asked: Iterable[str] = ()
) -> WebPage:
    """`charset` and the robots directives in `asked` come from the reply's headers."""
    html = _decode(content, charset)
    check_depth(html)
    tree = LexborHTMLParser(html)
    for node in reversed(tree.css(_UNREAD)):
        node.decompose()
    metas = list(_metas(tree))
    ours = (value for name, value in metas if name in ("robots", robots.AGENT))
    directives = robots.directives(ours).union(asked)

    found = _Found(url, tree)
    for node in tree.css(_OF_INTEREST):
        found.look_at(node)
    found.add_metas(metas)

    title = tree.css_first("title")
    page = WebPage(title=text_of(title) if title else "")
    page.no_pictures = robots.forbids_pictures(directives)
    if "nofollow" not in directives:
        page.links.extend(found.links.values())
    if not page.no_pictures:
        page.pictures.extend(found.pictures.values())
    return page


def _decode(content: bytes, charset: str | None) -> str:
    """HTML's order: a byte-order mark, the header, a meta tag, and last the bytes themselves."""
    if not (charset or content.isascii() or html_body_declared_encoding(content)):
        with suppress(BadInput):  # a stray byte must not cost the page's links
            return decode(content)
    return html_to_unicode(charset and f"text/html; charset={charset}", content)[1]


def _metas(tree: LexborHTMLParser) -> Iterator[tuple[str, str]]:
    for given in (node.attributes for node in tree.css("meta[content]")):
        name = given.get("property") or given.get("name") or given.get("http-equiv") or ""
        yield name.strip().lower(), given["content"] or ""


class _Found:
    def __init__(self, url: str, tree: LexborHTMLParser) -> None:
        base = tree.css_first("base[href]")
        self._url = url
        self._base = (base and resolve(base.attributes["href"] or "", url)) or url
        self._folder = self._base.partition("?")[0].rpartition("/")[0] + "/"
        self._around = Surroundings()
        self.links: dict[str, WebLink] = {}
        self.pictures: dict[str, WebPicture] = {}

    def look_at(self, node: LexborNode) -> None:
        if node.tag in HEADINGS:
            self._around.pass_heading(node)
        elif node.tag == "img":
            self._image(node)
        else:
            self._link(node)

    def add_metas(self, metas: Iterable[tuple[str, str]]) -> None:
        latest = None
        for name, value in metas:
            if name in _PREVIEW_IMAGES:
                latest = self._resolve(value)
                self._picture(latest, [])
            elif name in ("og:image:alt", "twitter:image:alt"):
                self._picture(latest, [("alt", value)])
            elif name == "refresh" and (target := _REFRESH.search(value)):
                self._page(self._resolve(target[1]), "")

    def _image(self, image: LexborNode) -> None:
        if not (urls := list(filter(None, map(self._resolve, sources_of(image))))):
            return
        texts = [*self._context(image), *_own_words(image)]
        if link := next((outer for outer in ancestors(image, 4) if outer.tag == "a"), None):
            texts += _link_words(link)
        is_map = not {"ismap", "usemap"}.isdisjoint(image.attributes)
        for url in urls:
            self._picture(url, texts, shown=True, image_map=is_map)

    def _link(self, link: LexborNode) -> None:
        given = link.attributes
        url = self._resolve(given.get("href") or given.get("src") or "")
        if url and names_picture(url):
            # A thumbnail's words describe the picture that it links to.
            thumbnail = link.css_first("img")
            words = _own_words(thumbnail) if thumbnail else []
            self._picture(url, [*self._context(thumbnail or link), *words, *_link_words(link)])
        elif url and url not in self.links and "nofollow" not in (given.get("rel") or "").lower():
            self._page(url, text_of(link) or _thumbnail_alt(link))

    def _context(self, node: LexborNode) -> list[tuple[str, str]]:
        return [("caption", self._around.caption(node)), ("heading", self._around.heading(node))]

    def _page(self, url: str | None, text: str) -> None:
        if url and not _NOT_A_PAGE.match(url) and len(self.links) < MAX_LINKS:
            self.links.setdefault(url, WebLink(url=url, text=text[:MAX_LINK_CHARACTERS]))

    def _picture(self, url: str | None, texts: list[tuple[str, str]], **usage: bool) -> None:
        if not url or _NOT_A_PAGE.match(url) or len(self.pictures) == MAX_PICTURES:
            return
        picture = self.pictures.setdefault(url, WebPicture(url=url))
        picture.shown |= usage.get("shown", False)
        picture.image_map |= usage.get("image_map", False)
        for text in (WebText(field=field, value=tidy(value)) for field, value in texts):
            if text.value and text not in picture.texts and len(picture.texts) < MAX_TEXTS:
                picture.texts.append(text)

    def _resolve(self, reference: str) -> str | None:
        reference = reference.strip().partition("#")[0]
        if not 0 < len(reference) <= 2 * MAX_URL_CHARACTERS:  # a data: URL may be megabytes long
            return None
        # Menus repeat from page to page, and most references mean the same throughout a folder.
        url = _resolve_again(reference, self._base if reference[0] == "?" else self._folder)
        return None if url == self._url else url


def _own_words(image: LexborNode) -> list[tuple[str, str]]:
    return [("alt", image.attributes.get(name) or "") for name in ("alt", "title")]


def _thumbnail_alt(link: LexborNode) -> str:
    thumbnail = link.css_first("img")
    return tidy(thumbnail.attributes.get("alt") or "") if thumbnail else ""


def _link_words(link: LexborNode) -> list[tuple[str, str]]:
    labels = (link.attributes.get(name) or "" for name in ("title", "alt"))
    return [("link_text", words) for words in (text_of(link), *labels)]
