"""`/sites`."""

from fastapi import APIRouter

from picmesh.errors import NotFound
from picmesh.urls import host_of, resolve
from picmesh_gateway.crawl import removal, sites
from picmesh_gateway.crawl.progress import SiteProblem, SiteStatus, site_problems, site_status
from picmesh_gateway.crawl.registering import SiteRequest, register
from picmesh_gateway.http.context import Given

router = APIRouter(prefix="/sites", tags=["sites"])


@router.get("")
def list_sites(gateway: Given) -> list[SiteStatus]:
    with gateway.library.catalog.read() as connection:
        return [site_status(connection, site) for site in sites.load(connection)]


@router.post("", status_code=202)
def crawl_site(gateway: Given, request: SiteRequest) -> SiteStatus:
    """Add a site, or change one, and crawl it now.

    A host with a private address is reached only if the operator has named it, to `picmesh crawl`
    or in `PICMESH_SITES_PRIVATE_HOSTS`.
    """
    with gateway.library.catalog.write() as connection:
        named = {host for site in sites.load(connection) for host in site.private_hosts}
        site = register(connection, request, named & {host_of(request.start)})
        return site_status(connection, site)


@router.get("/problems")
def list_problems(gateway: Given, url: str) -> list[SiteProblem]:
    """The first 1,000 URLs that the latest crawl of this site could not use."""
    with gateway.library.catalog.read() as connection:
        if not ((known := resolve(url)) and (site := sites.covering(connection, known))):
            raise NotFound("No site has that URL.")
        return site_problems(connection, site)


@router.get("/removed")
def list_removed(gateway: Given) -> list[str]:
    """The URLs that crawls leave out. Posting one of them as a site's `url` brings it back."""
    with gateway.library.catalog.read() as connection:
        return removal.excluded(connection)


@router.delete("", status_code=204)
def remove_url(gateway: Given, url: str) -> None:
    """Remove a site. Any other URL is removed with all below it, and later crawls leave it out."""
    with gateway.library.catalog.write() as connection:
        removal.remove_url(connection, url)
