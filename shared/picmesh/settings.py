"""Every setting, read from `PICMESH_*` variables and from the library's `settings.env`."""

import os
from pathlib import Path
from typing import Annotated, Any, TypeVar

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from picmesh.errors import BadInput

SETTINGS_FILE = "settings.env"

S = TypeVar("S", bound=BaseSettings)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Settings(BaseSettings):
    """Described for users in docs/settings.md."""

    model_config = SettingsConfigDict(
        env_prefix="PICMESH_", env_ignore_empty=True, extra="ignore", frozen=True
    )

    library: Path = Field(default_factory=lambda: user_data_path("picmesh") / "library")
    catalog_url: SecretStr | None = None
    blobs_url: str | None = None
    index_url: str | None = None
    cache: Path = Field(default_factory=lambda: user_cache_path("picmesh"))
    models: Path | None = None

    services: Annotated[frozenset[str], NoDecode] = frozenset()
    disabled: Annotated[frozenset[str], NoDecode] = frozenset()
    workers: int = Field(default_factory=lambda: min(usable_cores(), 8), ge=1)
    threads: int | None = Field(default=None, ge=1)
    task_timeout: float = Field(default=120, gt=0)
    rescan_interval: float = Field(default=600, gt=0)
    max_backlog: int = Field(default=10_000, ge=1)

    write_token: SecretStr | None = Field(default=None, min_length=16)
    read_token: SecretStr | None = Field(default=None, min_length=16)

    nats_url: SecretStr | None = None
    mesh_secret: SecretStr | None = Field(default=None, min_length=16)

    @field_validator("services", "disabled", mode="before")
    @classmethod
    def _split_names(cls, names: object) -> object:
        return names.replace(",", " ").split() if isinstance(names, str) else names

    @field_validator("library", "cache", "models")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    def allows(self, service: str) -> bool:
        return service not in self.disabled and (not self.services or service in self.services)

    def threads_each(self, processes: int) -> int:
        """The cores that one call may use, when `processes` of them run at once."""
        return self.threads or max(1, usable_cores() // processes)


def read_settings(kind: type[S], prefix: str, library: Path | None, /, **given: Any) -> S:
    """Fill `kind` from `given`, then the environment, then the library's settings file."""
    file = library and library / SETTINGS_FILE
    try:
        return kind(_env_prefix=prefix, _env_file=file, _env_ignore_empty=True, **given)
    except ValidationError as error:
        # Built by hand because pydantic's own message quotes the value, which may be a secret.
        problems = (f"{prefix}{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise BadInput("; ".join(problems)) from None


def load_settings(library: Path | None = None) -> Settings:
    """The settings of the named library, or of the default one."""
    given = {"library": library} if library else {}
    folder = read_settings(Settings, "PICMESH_", None, **given).library
    return read_settings(Settings, "PICMESH_", folder, library=folder)
