"""`picmesh.ingest`: changes and bucket notifications that arrive over the bus.

It is a request, not a stream: the receipt is sent only once the change is in the catalog, so
what has been acknowledged does not depend on NATS keeping it.
"""

import asyncio
import json
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any
from urllib.parse import unquote_plus

from google.protobuf.json_format import MessageToJson, ParseDict, ParseError
from nats.aio.msg import Msg

from picmesh.errors import BadInput, Busy, Unavailable
from picmesh.locations import S3, display
from picmesh.mesh import bus
from picmesh.v1.ingest_pb2 import Change, Receipt
from picmesh_gateway.catalog import occurrences
from picmesh_gateway.catalog.occurrences import UNREPORTED
from picmesh_gateway.ingest.bucket import list_family
from picmesh_gateway.ingest.listing import is_clutter
from picmesh_gateway.ingest.pushing import apply_change, registered
from picmesh_gateway.ingest.scanning import Scan
from picmesh_gateway.library import Library
from picmesh_gateway.transport.bus_thread import BusThread

log = logging.getLogger(__name__)

_MALFORMED = (
    ValueError,
    TypeError,
    KeyError,
    AttributeError,
    OverflowError,
    RecursionError,
    ParseError,
)


@contextmanager
def listening(library: Library) -> Iterator[None]:
    """Take changes meanwhile. Gateways share the subject; each works in order of arrival."""

    async def answer(message: Msg) -> None:
        receipt = await asyncio.to_thread(receive, library, message.data, bool(message.reply))
        if message.reply:
            await message.respond(MessageToJson(receipt, indent=None).encode())
        elif receipt.error:
            log.warning("A message on %s was not applied: %r", bus.INGEST, receipt.error)

    with closing(BusThread(library.settings, "intake", {bus.INGEST: answer}, group="gateways")):
        yield


def receive(library: Library, body: bytes, can_wait: bool) -> Receipt:
    try:
        message = _parse(body)
        if isinstance(message, Change):
            return apply_change(library, message, can_wait=can_wait)
        _apply_notification(library, message)
        return Receipt(status=Receipt.STATUS_ACCEPTED)
    except BadInput as error:
        return Receipt(status=Receipt.STATUS_REFUSED, error=str(error))
    except (Busy, Unavailable, OSError) as error:
        return Receipt(status=Receipt.STATUS_BUSY, error=str(error))
    except Exception:  # the sender must not be left to time out, nor be told to give up
        log.exception("A message on %s raised", bus.INGEST)
        return Receipt(status=Receipt.STATUS_BUSY, error="The gateway has logged an error.")


def _parse(body: bytes) -> Change | list[str]:
    """A change, or the addresses in a bucket notification."""
    try:
        message: Any = json.loads(body)
        if "Records" not in message:
            return ParseDict(dict(message), Change())
        objects = (record["s3"] for record in message["Records"])
        return [f"{S3}{s3['bucket']['name']}/{unquote_plus(s3['object']['key'])}" for s3 in objects]
    except _MALFORMED as error:
        raise BadInput(f"Neither a Change nor an S3 notification, in JSON: {error!a}") from None


def _apply_notification(library: Library, addresses: list[str]) -> None:
    """A bucket may report on all its prefixes. One that is refused does not hold up the others."""
    refusals = []
    for address in addresses:
        try:
            _look_again(library, address)
        except BadInput as error:
            refusals.append(error)
    if refusals:
        raise refusals[0]


def _look_again(library: Library, address: str) -> None:
    """Notifications repeat and overtake each other, so only the object's present state counts."""
    location = registered(library, address)
    if not (address.endswith("/") or any(map(is_clutter, filter(None, address.split("/"))))):
        lost = Scan(library).reconcile(list_family(location), notify=True)
        with library.catalog.write() as connection:
            occurrences.forget(connection, lost)
            # A rescan may have found the change first, and the sender is still owed its event.
            found = occurrences.at(connection, [location]).get(location)
            if found and found.file_id and not found.removed and found.reported != UNREPORTED:
                owed = replace(found, key=display(location), reported=UNREPORTED)
                occurrences.save(connection, [owed], {})
