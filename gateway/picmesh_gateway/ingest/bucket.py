"""Walking an S3 prefix as if it were a folder."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from picmesh.buckets import bucket_store, reaching, split_address
from picmesh.errors import Unavailable
from picmesh.locations import address_of, child, parent
from picmesh.originals import cause_of
from picmesh_gateway.ingest.listing import EMPTY, Entry, Listing, family_of, is_clutter

if TYPE_CHECKING:
    from obstore import ObjectMeta


def why_offline(location: str) -> str | None:
    address = address_of(location)
    bucket, prefix = split_address(address)
    try:
        with reaching(address):
            found = next(iter(bucket_store(bucket).list(prefix or None, chunk_size=1)), None)
    except (OSError, Unavailable) as error:
        return cause_of(error)
    return None if found else EMPTY


def walk(root: str, wanted: Callable[[str], bool]) -> Iterator[Listing]:
    waiting = [root]
    while waiting:
        listing = Listing(waiting.pop())
        address = address_of(listing.folder)
        bucket, prefix = split_address(address)
        try:
            with reaching(address):
                found = bucket_store(bucket).list_with_delimiter(prefix or None)
        except (OSError, Unavailable) as error:
            listing.error = f"cannot list the prefix: {cause_of(error)}"
        else:
            for meta in found["objects"]:
                _add(listing, meta, prefix)
            for name in (path.rpartition("/")[2] for path in found["common_prefixes"]):
                if wanted(location := child(listing.folder, name)) and not is_clutter(name):
                    waiting.append(location)
                else:
                    listing.unseen.append(name)
        yield listing


def list_family(location: str) -> Listing:
    """One object's present state and its family's, without listing a prefix that may be huge."""
    address = address_of(location)
    bucket, key = split_address(address)
    prefix, _, name = key.rpartition("/")
    listing = Listing(parent(location), starting=family_of(name))
    start = key.removesuffix(name) + listing.starting
    # The offset is exclusive, and an object may be named exactly `start`.
    before = start[:-1] + chr(ord(start[-1]) - 1) + "\uffff" if listing.starting else None
    with reaching(address):
        for chunk in bucket_store(bucket).list(prefix or None, offset=before):
            for meta in chunk:
                if meta["path"].startswith(start):
                    _add(listing, meta, prefix)
                elif meta["path"] > start:
                    return listing
    return listing


def _add(listing: Listing, meta: "ObjectMeta", prefix: str) -> None:
    folder, _, name = meta["path"].rpartition("/")
    if folder == prefix and not is_clutter(name):
        stamp = f"{meta['size']}:{meta['e_tag'] or meta['last_modified']}"
        listing.files[name] = Entry(meta["size"], stamp)
