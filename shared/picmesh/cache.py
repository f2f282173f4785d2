"""A folder that is built once, however many processes ask for it, and is whole or absent."""

import os
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

Report = Callable[[str], None]


def built_once(folder: Path, build: Callable[[Path, Report], None], report: Report) -> Path:
    """Return `folder`, first calling `build` on an empty one if it does not exist yet.

    What `build` reports also reaches the processes that wait for it: the user may be watching any.
    """
    if folder.is_dir():  # Before the lock, so that a finished cache may be read-only.
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    progress = folder.with_name(f"{folder.name}.progress")

    def tell_all(line: str) -> None:
        progress.write_text(line, "utf-8")
        report(line)

    with _await_turn(FileLock(folder.with_name(f"{folder.name}.lock")), progress, report):
        if folder.is_dir():
            return folder
        draft = folder.with_name(f"{folder.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)  # Left by a build that was killed.
        draft.mkdir()
        try:
            build(draft, tell_all)
            for path in draft.iterdir():
                # Otherwise a power cut could keep the rename and lose the content.
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            draft.rename(folder)
        finally:
            progress.unlink(missing_ok=True)
            shutil.rmtree(draft, ignore_errors=True)
    return folder


def _await_turn(
    lock: BaseFileLock, progress: Path, report: Report
) -> AbstractContextManager[object]:
    while True:
        with suppress(Timeout):
            return lock.acquire(timeout=0.5)
        with suppress(FileNotFoundError):
            if line := progress.read_text("utf-8", errors="replace"):
                report(line)
