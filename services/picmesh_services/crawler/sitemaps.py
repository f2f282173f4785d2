"""Sitemaps (sitemaps.org): lists of pages with their pictures, lists of sitemaps, or plain text."""

from codecs import BOM_UTF8, BOM_UTF16
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import iterparse

from picmesh.errors import BadInput
from picmesh.urls import is_web, resolve
from picmesh.v1.crawl_pb2 import WebPage
from picmesh_services.crawler.words import tidy

MAX_SITEMAP_BYTES = 50 * 2**20
MAX_ENTRIES = 50_000

_FIELDS = {"caption": "caption", "title": "alt"}


def read_sitemap(content: bytes, url: str) -> WebPage:
    sitemap = WebPage()
    content = content.removeprefix(BOM_UTF8).lstrip()
    if not content.startswith((b"<", BOM_UTF16)):
        for line in content.decode(errors="replace").split(maxsplit=MAX_ENTRIES)[:MAX_ENTRIES]:
            if is_web(line) and (listed := resolve(line)):
                sitemap.links.add(url=listed)
        return sitemap
    try:
        for _, element in iterparse(BytesIO(content)):
            if element.tag.rpartition("}")[2] in ("url", "sitemap"):
                _add(sitemap, element, url)
                element.clear()
                if len(sitemap.links) + len(sitemap.sitemaps) == MAX_ENTRIES:
                    break
    except (ParseError, ValueError, LookupError) as error:
        if not (sitemap.links or sitemap.sitemaps):  # else, what came before the fault will do
            raise BadInput(f"it is not a sitemap: {error}") from None
    return sitemap


def _add(sitemap: WebPage, entry: Element, base: str) -> None:
    if not (url := _location(entry, base)):
        return
    if entry.tag.endswith("sitemap"):
        sitemap.sitemaps.append(url)
        return
    link = sitemap.links.add(url=url)
    for image in entry.findall("{*}image"):
        if address := _location(image, base):
            picture = link.pictures.add(url=address)
            for tag, field in _FIELDS.items():
                if value := tidy(image.findtext("{*}" + tag, "")):
                    picture.texts.add(field=field, value=value)


def _location(element: Element, base: str) -> str | None:
    written = element.findtext("{*}loc", "").strip()
    return resolve(written, base) if written else None
