"""A folder that is built once, however many processes ask for it, and is whole or absent."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock


def built_once(folder: Path, build: Callable[[Path], None]) -> Path:
    """Return `folder`, first calling `build` on an empty one if it does not exist yet."""
    if folder.is_dir():  # Before the lock, so that a finished cache may be read-only.
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.is_dir():
            return folder
        draft = folder.with_name(f"{folder.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)  # Left by a build that was killed.
        draft.mkdir()
        try:
            build(draft)
            for path in draft.iterdir():
                # Otherwise a power cut could keep the rename and lose the content.
                with path.open("r+b") as file:
                    os.fsync(file.fileno())
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    return folder
