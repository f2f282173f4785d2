"""Where a site ends, and which of its links may lead on for ever. Pure."""

import re
from collections.abc import Container
from urllib.parse import parse_qs

_SCHEME_AND_WWW = re.compile(r"https?://(?:www\.)?")
_DATED = re.compile(
    r"(?<!\d)\d{4}[-/_.](?:0?[1-9]|1[0-2])(?:[-/_.]\d\d?)?(?:/|\.\w+)?(?:$|[?&])"
    r"|[?&][\w-]*(?:year|month|week|day|date)=",
    re.IGNORECASE,
)
_LOGS_OUT = re.compile(r"(?<![a-z])(?:log|sign)[-_]?(?:out|off)(?![a-z])", re.IGNORECASE)


def root_of(url: str) -> str:
    """The folder that a start URL stands for. A last name without a dot is taken for one."""
    folder, _, name = url.partition("?")[0].rpartition("/")
    return f"{folder}/{name}/" if name and "." not in name else f"{folder}/"


def key_of(url: str) -> str:
    """The same for all the usual spellings: http or https, "www." or not, a last "/" or not."""
    return _SCHEME_AND_WWW.sub("", url, count=1).rstrip("/")


def is_under(url: str, keys: Container[str]) -> bool:
    """Whether `url` is, or lies below, a URL whose key is given."""
    key = key_of(url)
    path = key.partition("?")[0].rstrip("/")
    while path and path not in keys:
        path = path.rpartition("/")[0]
    return bool(path) or key in keys


def is_doubtful(page: str, link: str) -> bool:
    """From one date of a calendar to another, or to the same page sorted or filtered otherwise."""
    if _DATED.search(page) and _DATED.search(link):
        return True
    (path, _, query), (link_path, _, link_query) = page.partition("?"), link.partition("?")
    return (
        bool(query) and path == link_path and parse_qs(query).keys() <= parse_qs(link_query).keys()
    )


def repeats_itself(url: str) -> bool:
    """A relative link on a page that is served at any path gives /a/b/a/b/a/b and so on."""
    names = url.partition("?")[0].split("/")[3:]
    return any(names.count(name) > 3 for name in names if len(name) > 1 and not name.isdecimal())


def logs_out(url: str) -> bool:
    return bool(_LOGS_OUT.search(url.split("/", 3)[3]))
