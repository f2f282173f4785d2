"""The interface that every service implements, the built-in ones included."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic_settings import BaseSettings, SettingsConfigDict

from picmesh.v1.service_pb2 import Clause, Description, Interpretation, Output, Task

Call = Literal["analyze", "interpret"]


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


class Service(ABC):
    """A function of its task. It keeps no state between calls, which may come from any thread."""

    @abstractmethod
    def analyze(self, task: Task) -> Output:
        """Raise `BadInput` if this picture can never be analysed. Other errors are retried."""

    def interpret(self, clause: Clause) -> Interpretation:
        """Called only if the description sets `interprets`."""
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
