"""What the API and the command line's `--json` take and give."""

from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field

from picmesh.limits import MAX_PAGE
from picmesh.locations import lineage

if TYPE_CHECKING:  # `search` prints a server's answer without loading the catalog's code
    from picmesh_gateway.catalog.records import Record
    from picmesh_gateway.catalog.sources import Sources

API = "/api/v1"
MAX_LOCATIONS_IN_HIT = 100
MAX_MARKS = 500


class SearchRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    q: str = Field("", description="Words and filters. Empty lists the whole library.")
    limit: int = Field(20, ge=1, le=MAX_PAGE)
    cursor: str | None = Field(None, description="The `next` of the page before.")
    facets: list[str] = Field([], max_length=20, description="Fields whose values to count.")
    relevant: list[str] = Field([], max_length=MAX_MARKS, description="Ids: more like these.")
    irrelevant: list[str] = Field([], max_length=MAX_MARKS, description="Ids: less like these.")


class Summary(BaseModel):
    id: str
    locations: list[str] = Field(description="Paths or URLs, those that can be reached first.")
    pages: list[str] = Field(description="The web pages that show it.")
    part: int = Field(description="Which picture of its file, from 0: a TIFF may hold several.")
    caption: str | None
    width: int | None
    height: int | None
    preview: str | None = Field(description="The path of its preview on this server.")


class Hit(Summary):
    score: float
    weak: bool = Field(description="Only the nearest of poor matches. These come last.")
    why: list[str]
    copies: int = Field(description="In how many other places it, or a near copy, was found.")


class Copy(Summary):
    size: int = Field(description="Of the file, in bytes.")


class Answer(BaseModel):
    hits: list[Hit]
    total: int = Field(description="How many hits can be paged through, weak ones included.")
    next: str | None = None
    facets: dict[str, dict[str, int]] | None = None
    missing: dict[str, str] = Field({}, description="Services that could not help, and why.")
    notices: list[str] = []


class Words(BaseModel):
    field: str
    value: str
    source: str


class Image(Summary):
    state: str = Field(description="pending, indexed or failed")
    size: int = Field(description="Of the file, in bytes.")
    offline: bool = Field(description="Whether the original is out of reach for now.")
    title: str | None
    keywords: list[str]
    creator: str | None
    date: str | None
    texts: list[Words] = Field(description="All its words, each with where it was written.")
    analysis: dict[str, dict[str, Any]] = Field(description="Each service's result.")
    failures: dict[str, str]


class ServiceStatus(BaseModel):
    state: str = Field(description="ready, loading, down, unavailable or off")
    detail: str
    optional: bool = Field(False, description="Whether it needs an extra that is not installed.")
    version: str
    replicas: int = Field(description="Ready in the mesh. 0 where services run in the local pool.")
    backlog: int
    failed: int
    results: int = Field(description="Delivered since the library began.")
    failed_attempts: int
    seconds: float = Field(description="Spent on those results and attempts.")


class Problem(BaseModel):
    location: str
    id: str | None
    service: str | None
    cause: str


class Status(BaseModel):
    images: int = Field(description="Pictures that can be found.")
    pending: int = Field(description="Pictures with work still to do.")
    failed: int = Field(description="Files that could not be read, or analysed in full.")
    rate: float | None = Field(description="Pictures finished a second, lately.")
    seconds_left: float | None
    services: dict[str, ServiceStatus]
    sources: dict[str, str | None] = Field(description="Each with the reason, if it is offline.")
    sites: list[dict[str, Any]] = Field([], description="How the crawl of each web site stands.")
    failures: list[Problem] = Field(description="The first 1,000.")


def is_offline(location: str, sources: "Sources") -> bool:
    return any(map(sources.get, lineage(location)))


def summarise(
    record: "Record", sources: "Sources", most: int | None = MAX_LOCATIONS_IN_HIT
) -> dict[str, Any]:
    """The fields of a `Summary`."""
    places = sorted(
        record.occurrences, key=lambda o: (is_offline(o.location, sources), not o.original)
    )
    picture = record.picture
    return {
        "id": record.id,
        "locations": list(dict.fromkeys(place.shown for place in places))[:most],
        "pages": list(dict.fromkeys(place.page for place in places if place.page))[:most],
        "part": record.part,
        "caption": record.first("caption") or record.first("alt"),
        "width": picture and picture.width,
        "height": picture and picture.height,
        "preview": record.preview and f"{API}/images/{record.id}/preview",
    }
