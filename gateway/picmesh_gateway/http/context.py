"""What the routes work with."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from picmesh_gateway.library import Library
from picmesh_gateway.search.searcher import Searcher
from picmesh_gateway.transport.interface import Caller


@dataclass(frozen=True)
class Gateway:
    library: Library
    caller: Caller
    searcher: Searcher


async def _gateway(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


Given = Annotated[Gateway, Depends(_gateway)]
