"""Web addresses, parsed as browsers parse them and spelled in one way only."""

import re
import string

import ada_url

MAX_URL_CHARACTERS = 1200  # a picture's and its page's together must fit a key of PostgreSQL

_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")
_ESCAPE = re.compile("%([0-9a-fA-F]{2})")
_WEB = re.compile(r"(https?://)(?:[^/@]*@)?([^?#]*)(?:\?([^#]*))?")
# They name the visitor, not the page, and would make one page look like many.
_SESSION_IN_PATH = re.compile(";jsessionid=[^/]*", re.IGNORECASE)
_VISITOR_PARAMETER = re.compile("(utm_[a-z]+|fbclid|gclid|phpsessid|jsessionid)=", re.IGNORECASE)
_PICTURE_NAME = re.compile(
    r"[^?]*/[^?/]*\.(a?png|avif|bmp|gif|heic|jfif|jp2|jpe?g|jxl|tiff?|webp)(\?|$)", re.IGNORECASE
)


def resolve(reference: str, base: str | None = None) -> str | None:
    """The http or https URL that `reference` means, without credentials or a fragment."""
    try:
        url = ada_url.join_url(base, reference) if base else ada_url.normalize_url(reference)
    except ValueError:
        return None
    if not (parts := _WEB.match(_ESCAPE.sub(_usual_escape, url))):
        return None
    scheme, path, query = parts.groups("")
    query = "&".join(pair for pair in query.split("&") if not _VISITOR_PARAMETER.match(pair))
    url = scheme + _SESSION_IN_PATH.sub("", path) + (query and "?") + query
    return url if len(url) <= MAX_URL_CHARACTERS else None


def _usual_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    return character if character in _UNRESERVED else escape[0].upper()


def is_web(address: str) -> bool:
    return address.lower().startswith(("http://", "https://"))


# The rest take what `resolve` gives.


def origin_of(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])


def host_of(url: str) -> str:
    """With the port, unless that is the scheme's default."""
    return url.split("/", 3)[2]


def names_picture(url: str) -> bool:
    return bool(_PICTURE_NAME.match(url))
