"""The `next` cursor. It holds all that a later page needs, so any replica can serve that page."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import dataclass

import numpy as np

from picmesh.errors import BadInput
from picmesh.v1.service_pb2 import Vector
from picmesh.vectors import unpack
from picmesh_gateway.index.rows import Layout


@dataclass(frozen=True)
class Cursor:
    offset: int = 0
    example: Vector | None = None
    """Of an uploaded example, which is not kept."""

    def __str__(self) -> str:
        if self.example is None:
            return str(self.offset)
        return f"{self.offset}.{urlsafe_b64encode(self.example.values).decode()}"

    @classmethod
    def parse(cls, text: str | None, layout: Layout) -> "Cursor":
        offset, _, encoded = (text or "0").partition(".")
        try:
            if not 0 <= int(offset) < 2**31:
                raise ValueError(offset)
            if not encoded:
                return cls(int(offset))
            example = Vector(space=layout.space, values=urlsafe_b64decode(encoded))
            if not (np.abs(unpack(example).reshape(layout.dimensions)) <= 1).all():
                raise ValueError(encoded)
        except ValueError:
            raise BadInput("The cursor is not one that a search gave as `next`.") from None
        return cls(int(offset), example)
