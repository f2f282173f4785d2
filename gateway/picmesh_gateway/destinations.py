"""Folders that a user names for picmesh to write into."""

from pathlib import Path

from picmesh.errors import BadInput


def require_unused(folder: Path, purpose: str) -> None:
    """So that nothing is ever overwritten."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is in the way. Name a new or empty folder for {purpose}.")
