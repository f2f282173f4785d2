"""A picture's own file, as it is downloaded."""

from pathlib import PurePosixPath
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from picmesh.blobs import Blobs
from picmesh.errors import NotFound
from picmesh.locations import UPLOAD
from picmesh.originals import local_copy
from picmesh.urls import is_web
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.combiner.planning import original_of


def open_original(record: Record, blobs: Blobs) -> BinaryIO:
    """Raises `NotFound`, or `Unavailable` if it is out of reach."""
    if not (original := original_of(record)).uris:
        raise NotFound("The library does not hold this picture's file.")
    with local_copy(original, blobs) as path:
        return path.open("rb")  # once open, a temporary copy can be deleted and still be read


def place_of(record: Record) -> str:
    """Where the file was found, and not the RAW that is filed with it."""
    return min(record.occurrences, key=lambda occurrence: not occurrence.original).shown


def file_name(location: str) -> str:
    """The last part of a path, an upload's key or a URL, as `Summary.locations` gives them."""
    if is_web(location):
        location = unquote(urlsplit(location).path)
    return PurePosixPath(location.removeprefix(UPLOAD)).name
