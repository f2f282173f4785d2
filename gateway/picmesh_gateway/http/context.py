"""What the routes work with."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from picmesh_gateway.http.admission import Admission
from picmesh_gateway.library import Library
from picmesh_gateway.search.searcher import Searcher
from picmesh_gateway.transport.interface import Caller


@dataclass(frozen=True)
class Gateway:
    library: Library
    caller: Caller
    searcher: Searcher
    searches: Admission


async def _gateway(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


Given = Annotated[Gateway, Depends(_gateway)]


async def _turn(gateway: Given) -> AsyncIterator[None]:
    async with gateway.searches.turn():
        yield


# Its scope ends with the route's function, so a client that reads slowly keeps nobody waiting.
IN_TURN = [Depends(_turn, scope="function")]
"""The dependencies of a route that searches."""
