"""The interface that every service implements, the built-in ones included."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NoReturn

from pydantic_settings import BaseSettings, SettingsConfigDict

from picmesh.errors import Unavailable
from picmesh.settings import load_settings
from picmesh.v1.crawl_pb2 import CrawlReply, CrawlRequest
from picmesh.v1.service_pb2 import (
    Clause,
    Description,
    Example,
    Interpretation,
    Output,
    Shortlist,
    Task,
    Vector,
)

Call = Literal["analyze", "interpret"]
"""Work on pictures (with `fit` and `crawl`), or work on queries (with `rescore`)."""

EmbedText = Callable[[Sequence[str]], list[Vector]]


def _not_offered(_: object) -> NoReturn:
    raise Unavailable("This service was loaded without a host.")


@dataclass(frozen=True)
class Context:
    """What the host offers a service while it loads."""

    cache: Path
    """A folder for whatever can be made again, shared by all libraries and processes."""
    models: Path | None
    """The folder of models that the user named, if any. Otherwise they come from the hub."""
    threads: int
    """How many cores one call may use."""
    calls: frozenset[Call]
    """The calls that this process will make. What only the others need may stay on disk."""
    report: Callable[[str], None]
    """Tells the user, in one line, how a slow load is going."""
    embed_text: EmbedText = _not_offered
    """Texts as vectors in the pictures' space. Raises `Unavailable` if no service can make them,
    so call it when a vector has arrived, not while loading."""
    store: Callable[[bytes], str] = _not_offered
    """Puts a fetched file in the blob store, and returns the blob's name."""

    @classmethod
    def bare(cls, *calls: Call) -> "Context":
        """For a script or a test that loads a service with no host: one thread, the usual cache."""
        settings = load_settings()
        return cls(settings.cache, settings.models, 1, frozenset(calls), print)


class Service(ABC):
    """A function of its task. It keeps no state between calls, which may come from any thread."""

    @abstractmethod
    def analyze(self, task: Task) -> Output:
        """Raise `BadInput` if this picture can never be analysed. Other errors are retried."""

    # The rest are called only if the description offers them.

    def interpret(self, clause: Clause) -> Interpretation:
        """Raise `BadInput`, saying what would be right, for a filter's value that is wrong."""
        raise NotImplementedError

    def rescore(self, shortlist: Shortlist) -> Sequence[float]:
        """See `picmesh.v1.Scores`."""
        raise NotImplementedError

    def fit(self, examples: Sequence[Example]) -> bytes:
        """A model, from `picmesh.models.dump`. Raise `BadInput` if the labels cannot make one."""
        raise NotImplementedError

    def taught(self, model: bytes) -> "Service":
        """A service like this one that uses `model`. Raise `BadInput` if it cannot."""
        raise NotImplementedError

    def score(self, examples: Sequence[Example]) -> float | None:
        """The description's measure on `examples`, or None if it cannot answer until taught."""
        raise NotImplementedError

    def crawl(self, request: CrawlRequest) -> CrawlReply:
        raise NotImplementedError


class Plugin(BaseSettings):
    """The light half of a service: its settings, its description and a factory.

    Register a subclass under the entry point group `picmesh.services`, by the service's name. Its
    fields are read from `PICMESH_<SERVICE>_<FIELD>`. Every command imports its module, so heavy
    imports belong inside `load`.
    """

    model_config = SettingsConfigDict(extra="ignore", frozen=True)

    @abstractmethod
    def describe(self) -> Description: ...

    @abstractmethod
    def load(self, context: Context) -> Service:
        """Raise `Unavailable`, saying how to mend it, if a model or an extra is missing."""
