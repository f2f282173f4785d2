"""From pages' mentions of pictures to occurrences, which is all that the rest of picmesh sees."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from urllib.parse import unquote

from sqlalchemy import Connection, bindparam, exists, select

from picmesh.locations import BLOB
from picmesh.v1.crawl_pb2 import WebFile, WebPicture
from picmesh.v1.service_pb2 import Text
from picmesh_gateway.catalog import occurrences, schema
from picmesh_gateway.catalog.database import batches, upsert
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.web_schema import web_mentions, web_urls
from picmesh_gateway.crawl.sites import Site
from picmesh_gateway.views import MAX_LOCATIONS_IN_HIT

FURNITURE_PAGES = 10
"""A picture on more pages than this is a logo or a button, and is not about any of them."""

Pictures = dict[str, list[Text]]
"""The texts of each picture that one page mentions, by its URL."""
Mentions = dict[str, Pictures]
"""By the page's URL."""

IS_MENTIONED = (
    exists()
    .where(web_mentions.c.site == web_urls.c.site, web_mentions.c.picture == web_urls.c.url)
    .correlate(web_urls)
)
"""Of a row of `web_urls`: some page of its site shows it or links to it as a picture."""

_OF_THE_PAGE = ("heading", "page_title")
_ONE_PICTURE = (web_mentions.c.site == bindparam("root")) & (
    web_mentions.c.picture == bindparam("url")
)
# A logo may be on every page. A hit lists only so many, and a record must stay small.
_FIRST_MENTIONS = (
    select(web_mentions.c.page, web_mentions.c.texts)
    .where(_ONE_PICTURE)
    .order_by(web_mentions.c.page)
    .limit(MAX_LOCATIONS_IN_HIT)
)
_LOCATION = schema.occurrences.c.location
_OCCURRENCES = select(schema.occurrences).where(
    bindparam("low") < _LOCATION, bindparam("high") > _LOCATION, ~schema.occurrences.c.removed
)


def describe(pictures: Iterable[WebPicture], title: str) -> Pictures:
    described: dict[str, dict[tuple[str, str], None]] = {}
    for picture in pictures:
        words = [(text.field, text.value) for text in picture.texts]
        words += [("page_title", title), ("usage", "embedded" if picture.shown else "linked")]
        if picture.image_map:
            words.append(("usage", "imagemap"))
        described.setdefault(picture.url, {}).update(dict.fromkeys(words))
    return {url: list(_texts(words)) for url, words in described.items()}


def replace_mentions(connection: Connection, site: Site, mentions: Mentions) -> set[str]:
    """Make these all that their pages mention. Returns the pictures that it changes."""
    before = {
        (row.page, row.picture): row.texts
        for batch in batches(mentions)
        for row in connection.execute(select(web_mentions).where(web_mentions.c.page.in_(batch)))
    }
    now = {(page, url): texts for page, held in mentions.items() for url, texts in held.items()}
    changed = [
        {"site": site.root, "page": page, "picture": url, "texts": texts}
        for (page, url), texts in now.items()
        if before.get((page, url)) != texts
    ]
    upsert(connection, web_mentions, changed)
    if lost := [{"root": site.root, "at": page, "url": url} for page, url in before.keys() - now]:
        one = _ONE_PICTURE & (web_mentions.c.page == bindparam("at"))
        connection.execute(web_mentions.delete().where(one), lost)
    return {str(row["picture"]) for row in changed} | {row["url"] for row in lost}


def publish(connection: Connection, site: Site, pictures: Collection[str]) -> None:
    """Bring the occurrences of these pictures into line with their mentions and files."""
    files = _files(connection, site, pictures)
    changed, lost = [], []
    for url in pictures:
        wanted = _wanted(connection, site, url, files[url]) if url in files else {}
        had = {o.location: o for o in occurrences_of(connection, url) if site.covers(o.page or "")}
        changed += [o for location, o in wanted.items() if had.get(location) != o]
        lost += [o for location, o in had.items() if location not in wanted]
    # Also a file that nothing mentions any more is registered, so that it is swept in time.
    occurrences.save(connection, changed, {_file_id(f): f.size for f in files.values()})
    occurrences.forget(connection, lost)


def occurrences_of(connection: Connection, picture: str) -> list[Occurrence]:
    """Their locations are its URL, a space and a page's URL. "!" comes after the space."""
    rows = connection.execute(_OCCURRENCES, {"low": f"{picture} ", "high": f"{picture}!"})
    return [Occurrence(*row) for row in rows]


def _files(connection: Connection, site: Site, urls: Iterable[str]) -> Mapping[str, WebFile]:
    query = select(web_urls.c.url, web_urls.c.file).where(web_urls.c.site == site.root)
    return {
        url: WebFile.FromString(file)
        for batch in batches(urls)
        for url, file in connection.execute(query.where(web_urls.c.url.in_(batch)))
        if file
    }


def _wanted(connection: Connection, site: Site, url: str, file: WebFile) -> dict[str, Occurrence]:
    mentions = connection.execute(_FIRST_MENTIONS, {"root": site.root, "url": url}).all()
    name = unquote(url.partition("?")[0].rpartition("/")[2]).replace("\0", "")
    own = list(_texts([("file_name", name)]))
    is_shown = any(_is_usage(text, "embedded") for _, texts in mentions for text in texts)

    def kept(texts: Sequence[Text]) -> Iterator[Text]:
        for text in texts:
            furniture = len(mentions) > FURNITURE_PAGES and text.field in _OF_THE_PAGE
            if not (furniture or (is_shown and _is_usage(text, "linked"))):
                yield text

    found = (
        Occurrence(
            f"{url} {page}",
            file_id=_file_id(file),
            original=BLOB + file.blob,
            texts=[*kept(texts), *own],
            page=page,
        )
        for page, texts in mentions
    )
    return {occurrence.location: occurrence for occurrence in found}


def _texts(words: Iterable[tuple[str, str]]) -> Iterator[Text]:
    return (Text(field=field, value=value, source="page") for field, value in words if value)


def _is_usage(text: Text, value: str) -> bool:
    return text.field == "usage" and text.value == value


def _file_id(file: WebFile) -> str:
    return file.blob.rpartition("/")[2]
