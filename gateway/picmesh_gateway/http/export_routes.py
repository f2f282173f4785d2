"""`/export`: chosen pictures as a download. It takes a form, which a browser can save to disk."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response
from fastapi.responses import StreamingResponse

from picmesh.errors import TooLarge
from picmesh_gateway.catalog import images
from picmesh_gateway.http import archive
from picmesh_gateway.http.context import Given

MAX_EXPORTED = 10_000

router = APIRouter(prefix="/export", tags=["export"])


def _chosen(
    gateway: Given, ids: Annotated[str, Form(description="Ids, separated by commas.")]
) -> list[str]:
    if len(written := ids.split(",")) > MAX_EXPORTED:
        raise TooLarge(f"A download is limited to {MAX_EXPORTED:,} pictures.")
    with gateway.library.catalog.read() as connection:
        return list(dict.fromkeys(images.resolve(connection, each.strip()) for each in written))


Chosen = Annotated[list[str], Depends(_chosen)]


@router.post(
    "/originals", response_class=Response, responses={200: {"content": {"application/zip": {}}}}
)
def export_originals(gateway: Given, ids: Chosen) -> StreamingResponse:
    """A ZIP of the files and their table. `missing.txt` in it lists any that are out of reach."""
    content = archive.zipped(gateway.library, ids)
    return StreamingResponse(content, media_type="application/zip", headers=_saved("pictures.zip"))


@router.post("/table", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
def export_table(gateway: Given, ids: Chosen) -> Response:
    """The pictures' words as CSV, which can be corrected and imported again."""
    content = archive.table(gateway.library, ids)
    return Response(content, media_type="text/csv", headers=_saved(archive.TABLE))


def _saved(name: str) -> dict[str, str]:
    return {"content-disposition": f'attachment; filename="{name}"'}
