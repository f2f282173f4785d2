"""What is offered to visitors, and to which web sites."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from picmesh.locations import S3, locate
from picmesh.settings import Settings, read_settings
from picmesh.urls import is_web, origin_of, resolve
from picmesh_gateway.crawl.boundaries import root_of
from picmesh_gateway.index.scope import Scope

PREFIX = "/public"


class PublicSettings(BaseSettings):
    """Read from `PICMESH_PUBLIC_*`. Lists are separated by commas."""

    model_config = SettingsConfigDict(extra="ignore", frozen=True)

    sources: Annotated[list[str], NoDecode] = []
    """URLs of sites, folders and s3:// prefixes. Without any, nothing is offered."""
    origins: Annotated[list[str], NoDecode] = []
    """The web sites whose pages may search, or "*". Default: the sites among the sources."""
    rate: int = Field(60, ge=1)
    """Searches a minute, for each visitor."""

    @classmethod
    def of(cls, settings: Settings) -> "PublicSettings":
        return read_settings(cls, "PICMESH_PUBLIC_", settings.library)

    @field_validator("sources", "origins", mode="before")
    @classmethod
    def _split(cls, given: str | list[str]) -> list[str]:
        parts = given.split(",") if isinstance(given, str) else given
        return [part.strip() for part in parts if part.strip()]

    @field_validator("sources")
    @classmethod
    def _locate(cls, sources: list[str]) -> list[str]:
        return [_source(source) for source in sources]

    @field_validator("origins")
    @classmethod
    def _as_browsers_send_them(cls, origins: list[str]) -> list[str]:
        return [origin if origin == "*" else origin_of(_url(origin)) for origin in origins]

    @property
    def scope(self) -> Scope | None:
        return Scope(tuple(sorted(self.sources))) if self.sources else None

    @property
    def allowed_origins(self) -> list[str]:
        return self.origins or [origin_of(source) for source in self.sources if is_web(source)]


def _source(written: str) -> str:
    if is_web(written):
        url = _url(written)
        # Taken for its folder, as `crawl` takes it, one page would open all the others.
        if (root := root_of(url)).rstrip("/") != url.rstrip("/"):
            raise ValueError("a site is named by its folder, such as https://example.org/blog/")
        return root
    # A relative path would offer another folder whenever the server is started elsewhere.
    if not (written.startswith(S3) or Path(written).expanduser().is_absolute()):
        raise ValueError("each must be a URL, an absolute path or an s3:// prefix")
    return locate(written)


def _url(written: str) -> str:
    if not (url := resolve(written)):
        raise ValueError("a web site is written like https://example.org")
    return url
