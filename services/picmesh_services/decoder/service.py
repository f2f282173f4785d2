"""From an original to the decoder's output."""

import os
from dataclasses import replace
from pathlib import Path

from picmesh.errors import TooLarge
from picmesh.pixel_sample import pack_tiles, take_tiles
from picmesh.plugin import Service
from picmesh.v1.sample_pb2 import PixelSample
from picmesh.v1.service_pb2 import Output, Picture, Tag, Task
from picmesh_services.decoder import preview, reading
from picmesh_services.decoder.colour import is_transparent, to_srgb
from picmesh_services.decoder.formats import FORMATS
from picmesh_services.decoder.geometry import upright_size
from picmesh_services.decoder.limits import MAX_PREVIEW_SIDE
from picmesh_services.decoder.preview import Preview
from picmesh_services.decoder.readers.job import Decoded, Job

_COLOUR_MODELS = {"L": "grey", "LA": "grey", "CMYK": "cmyk"}


class Decoder(Service):
    def __init__(self, turn: Path) -> None:
        """`turn` is the lock file by which decoders take turns with very large pictures."""
        self._turn = turn

    def analyze(self, task: Task) -> Output:
        side = task.preview_side or preview.USUAL_SIDE
        if side > MAX_PREVIEW_SIDE:
            raise TooLarge(f"a preview is limited to {MAX_PREVIEW_SIDE:,} pixels a side")
        with Path(os.fsdecode(task.original.path)).open("rb") as file:
            job = Job(file, task.original.part, side, self._turn)
            # Inside, because the tags of a TIFF are read only when they are asked for.
            output = _output(reading.read(job))
            if task.with_details:
                output.details = _sample(job).SerializeToString()
        return output


def _sample(job: Job) -> PixelSample:
    """Read again, since most readers blend pixels as they go and never hold the original's."""
    job.file.seek(0)
    decoded = reading.read(replace(job, side=preview.USUAL_SIDE, verbatim=True))
    assert not isinstance(decoded.pixels, Preview)
    return pack_tiles(take_tiles(to_srgb(decoded.pixels, decoded.profile)))


def _output(decoded: Decoded) -> Output:
    width, height = upright_size(decoded.size, decoded.orientation)
    if isinstance(decoded.pixels, Preview):
        made, mode, transparent = decoded.pixels, "RGB", False
    else:
        made = Preview.of(preview.encode(decoded.pixels, decoded.profile, decoded.orientation))
        mode, transparent = decoded.pixels.mode, is_transparent(decoded.pixels)
    raised = {
        "animated": decoded.frames > 1,
        "multipage": decoded.pages > 1,
        "transparent": transparent,
        "truncated": decoded.truncated,
    }
    flags = [flag for flag in raised if raised[flag]]
    shape = "landscape" if width > height else "portrait" if height > width else "square"

    output = Output(
        picture=Picture(
            width=width,
            height=height,
            media_type=FORMATS[decoded.format].media_type,
            parts=decoded.pages,
            preview=made.jpeg,
            fingerprint=made.fingerprint,
        ),
        numbers={
            "width": width,
            "height": height,
            "side": min(width, height),
            "megapixels": width * height / 1e6,
        },
        tags=[
            Tag(field="type", value=decoded.format),
            Tag(field="orientation", value=shape),
            *(Tag(field="flag", value=flag) for flag in flags),
        ],
        texts=decoded.blocks.texts(),
    )
    output.facts.update(
        {
            "format": decoded.format,
            "mode": _COLOUR_MODELS.get(mode, "rgb"),
            "frames": decoded.frames,
            "pages": decoded.pages,
            "flags": flags,
        }
    )
    if decoded.bits:
        output.facts["bits"] = decoded.bits
    if decoded.depth:
        output.facts["depth"] = output.numbers["depth"] = decoded.depth
    return output
