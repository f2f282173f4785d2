"""Finds a publisher's files, in the user's folder or on the hub, and checks their content."""

import hashlib
import io
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
from tqdm import tqdm

from picmesh.cache import Report
from picmesh.errors import Unavailable

# Its own lock is a semaphore between processes, which a worker that is killed would leak.
tqdm.set_lock(threading.RLock())


@dataclass(frozen=True)
class Published:
    """A model on the Hugging Face hub."""

    repository: str
    sha256: Mapping[str, str]
    """Of each of its files, by name."""
    commit: str | None = None
    """With one, a file in the hub's cache is used without any request."""
    patience: float | None = None
    """Seconds for the hub to answer, once. Otherwise its client tries for minutes, and says so."""

    def fetch(self, name: str, models: Path | None, report: Report) -> Path:
        """The path of one of its files. Raises `Unavailable` unless it is the expected one."""
        folder = self._folder(models) if models else None
        path = folder / name if folder else self._download(name, report)
        report(f"Checking {path}")
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise Unavailable(
                f"Cannot read {path} ({error.strerror}). To mend it, {self._by_hand}."
            ) from error
        if digest != self.sha256[name]:
            raise Unavailable(
                f"{path} is damaged or belongs to another model than {self.repository}: its "
                f"SHA-256 is {digest}, not {self.sha256[name]}. Remove it to have it downloaded, "
                f"or {self._by_hand}."
            )
        return path

    @property
    def _by_hand(self) -> str:
        return (
            f"put {' and '.join(self.sha256)} from https://huggingface.co/{self.repository} in a "
            "folder, and name that folder in PICMESH_MODELS"
        )

    def _folder(self, models: Path) -> Path | None:
        """Where in `models` this model is. The folder may well hold other models only."""
        if not models.is_dir():
            raise Unavailable(
                f"The folder of models, {models}, does not exist. Check PICMESH_MODELS."
            )
        places = (models / self.repository, models / Path(self.repository).name, models)
        return next((p for p in places if any((p / name).exists() for name in self.sha256)), None)

    def _download(self, name: str, report: Report) -> Path:
        try:
            if self.patience:
                url = hf_hub_url(self.repository, name, revision=self.commit)
                get_hf_file_metadata(url, timeout=self.patience)
            return Path(
                hf_hub_download(
                    self.repository, name, revision=self.commit, tqdm_class=_progress(name, report)
                )
            )
        except Exception as error:  # The client passes on whatever its transports raise.
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise Unavailable(
                f"Cannot download {name} of {self.repository}. Check the network and the free disk "
                f"space and try again, or {self._by_hand}. The cause: {cause}"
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
