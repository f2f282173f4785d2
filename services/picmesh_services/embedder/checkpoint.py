"""Finds the publisher's files, in the user's folder or on the hub, and checks their content."""

import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from tqdm import tqdm

from picmesh.errors import Unavailable
from picmesh_services.embedder.model import COMMIT, REPOSITORY, SHA256, WEIGHTS

Report = Callable[[str], None]

_BY_HAND = (
    f"put {' and '.join(SHA256)} from https://huggingface.co/{REPOSITORY} in a folder, "
    "and name that folder in PICMESH_MODELS"
)


def fetch(name: str, models: Path | None, report: Report) -> Path:
    """The path of one of the model's files. Raises `Unavailable` unless it is the expected one."""
    folder = _folder(models) if models else None
    path = folder / name if folder else _download(name, report)
    report(f"Checking {path}")
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Unavailable(
            f"Cannot read {path} ({error.strerror}). To mend it, {_BY_HAND}."
        ) from error
    if digest != SHA256[name]:
        raise Unavailable(
            f"{path} is damaged or belongs to another model than {REPOSITORY}: its SHA-256 is "
            f"{digest}, not {SHA256[name]}. Remove it to have it downloaded, or {_BY_HAND}."
        )
    return path


def _folder(models: Path) -> Path | None:
    """Where in `models` this model is. The folder may well hold other services' models only."""
    if not models.is_dir():
        raise Unavailable(f"The folder of models, {models}, does not exist. Check PICMESH_MODELS.")
    places = (models / REPOSITORY, models / Path(REPOSITORY).name, models)
    return next((place for place in places if (place / WEIGHTS).exists()), None)


def _download(name: str, report: Report) -> Path:
    try:
        # With a commit for a revision, a file in the hub's cache is used without any request.
        return Path(
            hf_hub_download(REPOSITORY, name, revision=COMMIT, tqdm_class=_progress(name, report))
        )
    except Exception as error:  # The client passes on whatever its transports raise.
        raise Unavailable(
            f"Cannot download {name} of {REPOSITORY}. Check the network and the free disk space "
            f"(3 GB) and try again, or {_BY_HAND}. The cause: {error}"
        ) from error


def _progress(name: str, report: Report) -> "type[tqdm[Any]]":
    """A progress bar for the hub's client, which reports its line and draws nothing."""

    class Progress(tqdm):  # type: ignore[type-arg]  # Generic in its stubs only.
        def __init__(self, **options: Any) -> None:
            line = "{n_fmt}B of {total_fmt}B, {rate_fmt}, {remaining} left"
            options.update(bar_format=line, file=io.StringIO(), mininterval=1)
            super().__init__(**options)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            report(f"Downloading {name}: {self}")

    return Progress
