"""Sites: the lasting sources on the web, each with its limits and the state of its latest crawl."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from sqlalchemy import ColumnElement, Connection, select

from picmesh.errors import BadInput
from picmesh.settings import Settings, read_settings
from picmesh.urls import host_of, resolve
from picmesh_gateway.catalog.database import upsert
from picmesh_gateway.catalog.web_schema import sites
from picmesh_gateway.crawl.boundaries import is_under, key_of


class SitesSettings(BaseSettings):
    """Read from `PICMESH_SITES_*`."""

    model_config = SettingsConfigDict(extra="ignore", frozen=True)

    private_hosts: Annotated[list[str], NoDecode] = []
    """Hosts that may have a private address, for every site and for the API's callers."""
    lanes: int = Field(2, ge=1, le=64)
    """Calls to the crawler at once for brisk hosts. Slow hosts get as many again."""

    @field_validator("private_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: str | list[str]) -> list[str]:
        return hosts.replace(",", " ").split() if isinstance(hosts, str) else hosts

    @classmethod
    def of(cls, settings: Settings) -> "SitesSettings":
        read = read_settings(cls, "PICMESH_SITES_", settings.library)
        return read.model_copy(update={"private_hosts": list(map(host_named, read.private_hosts))})


def host_named(written: str) -> str:
    """A host as URLs spell it, from `intranet:8080` or from a URL."""
    if not (url := resolve(written if "://" in written else f"http://{written}")):
        raise BadInput(f"{written!r} is not a host, such as intranet or 10.0.0.5:8080.")
    return host_of(url)


class Phase(StrEnum):
    LINKS = "links"  # following links from the seeds and the sitemaps
    STRAYS = "strays"  # looking whether the pages that nothing links to any more still exist
    DONE = "done"


@dataclass
class Site:
    root: str
    """A URL that ends in "/". The site is the pages below it. No site lies within another."""
    seeds: list[str] = field(default_factory=list)
    sitemaps: list[str] = field(default_factory=list)
    """Those that its robots.txt named when it was last read."""
    depth: int | None = None
    """None follows links for as long as they keep leading to new pictures."""
    max_pages: int = 100_000
    max_bytes: int = 20 * 10**9
    delay: float | None = None
    refresh_hours: float = 24
    private_hosts: list[str] = field(default_factory=list)
    """The hosts that the operator named for this site."""
    logins: dict[str, dict[str, str]] = field(default_factory=dict, repr=False)
    """Secret headers, by the origin that they were given for."""

    round: int = 0
    phase: str = Phase.DONE
    started_at: float = 0
    finished_at: float | None = None
    tally: Counter[str] = field(default_factory=Counter)
    """Of this round: what `SiteStatus` shows, and what the frontier's limits count."""
    limits: list[str] = field(default_factory=list)
    """Those that have held this round back."""

    def covers(self, url: str) -> bool:
        return url.startswith(self.root) or is_under(url, (key_of(self.root),))

    def reach(self, limit: str) -> None:
        if limit not in self.limits:
            self.limits.append(limit)

    def headers_for(self, origin: str) -> dict[str, str]:
        """A login given for http goes along to https on the same host, but never the other way."""
        return self.logins.get(origin) or self.logins.get(origin.replace("https:", "http:", 1), {})

    @property
    def due_at(self) -> float | None:
        if self.finished_at is None or not self.refresh_hours:
            return None
        return self.finished_at + 3600 * self.refresh_hours


def load(connection: Connection, *conditions: ColumnElement[bool]) -> list[Site]:
    rows = connection.execute(select(sites).where(*conditions).order_by(sites.c.root)).mappings()
    return [Site(**{**row, "tally": Counter(row["tally"])}) for row in rows]


def get(connection: Connection, root: str) -> Site | None:
    return next(iter(load(connection, sites.c.root == root)), None)


def covering(connection: Connection, url: str) -> Site | None:
    return next((site for site in load(connection) if site.covers(url)), None)


def under(connection: Connection, url: str) -> list[Site]:
    return [site for site in load(connection) if is_under(site.root, (key_of(url),))]


def save(connection: Connection, site: Site) -> None:
    upsert(connection, sites, [vars(site)])


def delete(connection: Connection, site: Site) -> None:
    """With its URLs and mentions."""
    connection.execute(sites.delete().where(sites.c.root == site.root))
