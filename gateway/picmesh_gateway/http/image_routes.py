"""`/images`: uploads, records, edits, previews and originals."""

import time
from collections.abc import Collection, Iterator
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Form, Response, UploadFile
from fastapi.responses import StreamingResponse
from google.protobuf.json_format import Parse, ParseError
from pydantic import BaseModel, ConfigDict, Field

from picmesh.errors import BadInput, NotFound
from picmesh.originals import CHUNK_BYTES
from picmesh.v1.ingest_pb2 import Change, Receipt
from picmesh_gateway import curation
from picmesh_gateway.catalog import records, services, work
from picmesh_gateway.catalog.records import Record
from picmesh_gateway.catalog.schema import Stage
from picmesh_gateway.combiner.on_demand import render
from picmesh_gateway.combiner.planning import preview_giver
from picmesh_gateway.describing import find_image
from picmesh_gateway.http.context import Gateway, Given
from picmesh_gateway.http.originals import file_name, open_original, place_of
from picmesh_gateway.ingest.pushing import apply_change, default_key
from picmesh_gateway.ingest.recognition import SNIFF_BYTES, looks_like_picture, named_as_picture
from picmesh_gateway.views import Image

router = APIRouter(prefix="/images", tags=["images"])

_INDEX_SECONDS = 4  # the longest that an edit waits to be searchable
_CACHE = {"cache-control": "private, max-age=86400"}
_JPEG: dict[int | str, dict[str, Any]] = {200: {"content": {"image/jpeg": {}}}}

Line = Annotated[str, Field(max_length=20_000)]


class Upload(BaseModel):
    file: UploadFile
    key: str = Field("", description="Your own name for it. Uploading under it again replaces it.")
    sequence: int = Field(0, ge=0, lt=2**63, description="An upload with no higher one is stale.")
    caption: Line = ""
    title: Line = ""
    keywords: Line = Field("", description="Separated by semicolons.")
    date: Line = ""
    creator: Line = ""
    metadata: str = Field("", description="A JSON object of further fields.")


class Uploaded(BaseModel):
    id: str | None
    key: str
    stale: bool


class Edit(BaseModel):
    """A field that is left out stays as it is. Null goes back to what the picture's sources say."""

    model_config = ConfigDict(extra="forbid")

    caption: Line | None = None
    title: Line | None = None
    keywords: Annotated[list[Line], Field(max_length=1000)] | None = None
    date: Line | None = None
    creator: Line | None = None


@router.post("", status_code=202)
def upload(
    gateway: Given, form: Annotated[Upload, Form(media_type="multipart/form-data")]
) -> Uploaded:
    """Store a picture. It is safe once this returns, and searchable a moment later."""
    name, content = form.file.filename or "", form.file.file.read()
    if not (content and (looks_like_picture(content[:SNIFF_BYTES]) or named_as_picture(name))):
        raise BadInput("The file is empty, or not a picture in a format that picmesh reads.")
    change = Change(
        key=form.key or default_key(name, content), sequence=form.sequence, content=content
    )
    try:
        Parse(form.metadata or "{}", change.metadata)
    except (ParseError, OverflowError, RecursionError) as error:
        raise BadInput(f"The metadata must be a JSON object: {error!a}") from None
    words = form.model_dump(include=set(Edit.model_fields))
    change.metadata.update({field: value for field, value in words.items() if value})
    receipt = apply_change(gateway.library, change, can_wait=True)
    return Uploaded(
        id=receipt.id or None, key=change.key, stale=receipt.status == Receipt.STATUS_STALE
    )


@router.get("/{image_id}")
def get_image(gateway: Given, image_id: str) -> Image:
    return find_image(gateway.library, image_id)


@router.patch("/{image_id}")
def edit_image(gateway: Given, image_id: str, edit: Edit) -> Image:
    """Correct a picture's words. Edits outlive moves and imports; the file is not changed."""
    given = edit.model_dump(exclude_unset=True)
    changes = {
        field: [value] if isinstance(value, str) else value for field, value in given.items()
    }
    curation.edit(gateway.library, image_id, changes)
    _await_index(gateway, image_id)
    return find_image(gateway.library, image_id)


@router.delete("/{image_id}", status_code=204)
def delete_image(gateway: Given, image_id: str) -> None:
    """Remove a picture from the library. A file in a folder or a bucket is left alone."""
    curation.remove_image(gateway.library, image_id)


@router.get("/{image_id}/preview", response_class=Response, responses=_JPEG)
def get_preview(gateway: Given, image_id: str) -> Response:
    record = _decoded(gateway, image_id)
    try:
        content = gateway.library.blobs.get(record.preview or "")
    except FileNotFoundError:
        with gateway.library.catalog.write() as connection:
            giver = preview_giver(services.load(connection))
            work.redo_previews(connection, [record.id], giver or "")
        raise NotFound("The preview was lost, and is being made again.") from None
    return Response(content, media_type="image/jpeg", headers=_CACHE)


@router.get("/{image_id}/rendition", response_class=Response, responses=_JPEG)
def get_rendition(gateway: Given, image_id: str) -> Response:
    """A large, upright JPEG without metadata, made on demand from the original."""
    record = _decoded(gateway, image_id, services=None)
    with gateway.library.catalog.read() as connection:
        registry = services.load(connection)
    return Response(
        render(gateway.caller, registry, record), media_type="image/jpeg", headers=_CACHE
    )


@router.get("/{image_id}/original", response_class=Response)
def get_original(gateway: Given, image_id: str) -> StreamingResponse:
    """The file itself, as a download."""
    record = _decoded(gateway, image_id)
    file = open_original(record, gateway.library.blobs)

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(lambda: file.read(CHUNK_BYTES), b"")

    name = quote(file_name(place_of(record)), safe="")
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{name}",
        "content-length": str(record.size),
    }
    return StreamingResponse(chunks(), media_type="application/octet-stream", headers=headers)


def _decoded(gateway: Gateway, image_id: str, services: Collection[str] | None = ()) -> Record:
    """By default without any results, which would be most of the cost of a preview."""
    with gateway.library.catalog.read() as connection:
        record = records.find(connection, image_id, services)
    if not record.preview:
        raise NotFound("This picture has not been decoded.")
    return record


def _await_index(gateway: Gateway, image_id: str) -> None:
    """Wait a little, so that the caller's next search finds what it has just written."""
    deadline = time.monotonic() + _INDEX_SECONDS
    while time.monotonic() < deadline:
        with gateway.library.catalog.read() as connection:
            stage = records.find(connection, image_id, services=()).stage
        if stage not in (Stage.PLAN, Stage.INDEX):
            return
        time.sleep(0.03)
