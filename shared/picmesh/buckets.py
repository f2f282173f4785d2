"""Access to S3. Credentials, region and endpoint come from the usual `AWS_*` variables."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache

from obstore.exceptions import BaseError
from obstore.store import S3Store

from picmesh.errors import BadInput, Unavailable
from picmesh.locations import S3

# S3 allows such keys, but the object store library does not.
_UNADDRESSABLE = re.compile(r"(^|/)\.{0,2}(/|$)|[\x00-\x1f\x7f\ud800-\udfff]")


@cache
def bucket_store(bucket: str, prefix: str | None = None) -> S3Store:
    # The default of three minutes would outlast a task, and make an outage look like a hang.
    patience = timedelta(seconds=20)
    return S3Store(bucket, prefix=prefix, retry_config={"retry_timeout": patience})


def split_address(address: str) -> tuple[str, str]:
    """The bucket and the key of an `s3://` address."""
    bucket, _, key = (path := address.removeprefix(S3)).partition("/")
    if _UNADDRESSABLE.search(path):
        raise BadInput(
            f"{address!r} cannot be addressed: it has an empty, `.` or `..` part, or a control "
            "character."
        )
    return bucket, key


@contextmanager
def reaching(address: str) -> Iterator[None]:
    """Report an object store's errors as `Unavailable`. A missing key is `FileNotFoundError`."""
    try:
        yield
    except BaseError as error:
        raise Unavailable(f"{address}: {str(error).splitlines()[0]}") from error
