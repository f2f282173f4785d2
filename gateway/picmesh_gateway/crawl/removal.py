"""Taking out a site, or a URL in one so that later crawls leave it out too."""

from collections.abc import Iterable

from sqlalchemy import Connection, select

from picmesh.errors import BadInput, NotFound
from picmesh.urls import resolve
from picmesh_gateway.catalog import occurrences, schema
from picmesh_gateway.catalog.database import batches, upsert
from picmesh_gateway.catalog.occurrences import Occurrence
from picmesh_gateway.catalog.web_schema import web_exclusions, web_mentions, web_urls
from picmesh_gateway.crawl import publishing, sites
from picmesh_gateway.crawl.boundaries import is_under, key_of
from picmesh_gateway.crawl.sites import Site


def remove_url(connection: Connection, written: str) -> str:
    """Remove the site, folder, page or picture at a URL, and say so."""
    if not (url := resolve(written)):
        raise NotFound("That is not a web address.")
    site = sites.covering(connection, url)
    if whole := [site] if site and site.seeds == [url] else sites.under(connection, url):
        count = sum(_remove_site(connection, each) for each in whole)
        return f"Removed {', '.join(each.root for each in whole)}, with {count:,} pictures."
    count = sum(_remove_below(connection, each, url) for each in sites.load(connection))
    if not (site or count):
        raise NotFound(f"{url} is not in the library.")
    upsert(connection, web_exclusions, [{"url": url}])
    return f"Removed {count:,} pictures. Later crawls leave {url} out."


def exclude(connection: Connection, removed: Iterable[Occurrence]) -> None:
    """Keep out the pictures of these occurrences, whichever page shows them from now on."""
    for url in {occurrence.place for occurrence in removed if occurrence.page}:
        upsert(connection, web_exclusions, [{"url": url}])
        for site in sites.load(connection):
            _forget(connection, site, [url])


def excluded(connection: Connection) -> list[str]:
    return list(connection.scalars(select(web_exclusions).order_by(web_exclusions.c.url)))


def restore(connection: Connection, url: str) -> bool:
    """Naming again the very URL that was removed brings it back."""
    if above := [each for each in excluded(connection) if is_under(url, (key_of(each),))]:
        if wider := [each for each in above if key_of(each) != key_of(url)]:
            raise BadInput(f"{wider[0]} was removed. Crawl that URL to bring it back.")
        connection.execute(web_exclusions.delete().where(web_exclusions.c.url.in_(above)))
    return bool(above)


def _remove_site(connection: Connection, site: Site) -> int:
    pages = select(web_mentions.c.page).where(web_mentions.c.site == site.root)
    pictures = _remove_pages(connection, connection.scalars(pages.distinct()).all())
    sites.delete(connection, site)
    return len(pictures)


def _remove_below(connection: Connection, site: Site, url: str) -> int:
    key = key_of(url)
    alike = web_urls.c.url.contains(key, autoescape=True) & (web_urls.c.site == site.root)
    candidates = connection.scalars(select(web_urls.c.url).where(alike))
    urls = [each for each in candidates if is_under(each, (key,))]
    shown = [o for each in urls for o in publishing.occurrences_of(connection, each)]
    occurrences.remove(connection, shown)
    pictures = {occurrence.place for occurrence in shown} | _remove_pages(connection, urls)
    _forget(connection, site, urls)
    return sum(not publishing.occurrences_of(connection, picture) for picture in pictures)


def _remove_pages(connection: Connection, pages: Iterable[str]) -> set[str]:
    """Returns the URLs of the pictures that they showed."""
    table, pictures = schema.occurrences, set()
    for batch in batches(pages):
        rows = connection.execute(select(table).where(table.c.page.in_(batch), ~table.c.removed))
        found = [Occurrence(*row) for row in rows]
        occurrences.remove(connection, found)
        pictures |= {occurrence.place for occurrence in found}
    return pictures


def _forget(connection: Connection, site: Site, urls: list[str]) -> None:
    emptied: publishing.Mentions = {url: {} for url in urls if site.covers(url)}
    orphaned = publishing.replace_mentions(connection, site, emptied)
    publishing.publish(connection, site, orphaned)
    own = web_mentions.c.site == site.root
    here = web_urls.delete().where(web_urls.c.site == site.root)
    for batch in batches(urls):
        connection.execute(web_mentions.delete().where(own, web_mentions.c.picture.in_(batch)))
        connection.execute(here.where(web_urls.c.url.in_(batch)))
    # A picture that no page mentions any more is about to be swept, so its file cannot be reused.
    for batch in batches(orphaned):
        connection.execute(here.where(web_urls.c.url.in_(batch), ~publishing.IS_MENTIONED))
