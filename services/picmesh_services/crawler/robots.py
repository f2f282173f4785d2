"""What a site asks of crawlers: robots.txt (RFC 9309), robots directives and Retry-After."""

import math
import re
import time
from collections.abc import Iterable
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import lru_cache

from protego import Protego

AGENT = "picmesh"
MAX_ROBOTS_BYTES = 512 * 1024  # the RFC's least; the rest is ignored
LONGEST_PAUSE = 24 * 3600

# "max-snippet: 20" looks like the name of an agent, as in "otherbot: noindex".
_ADDRESSED = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:(.*)")


class Rules:
    def __init__(self, text: str) -> None:
        self._parsed = Protego.parse(text)
        self.sitemaps = list(self._parsed.sitemaps)
        self.delay = _pause(self._parsed.crawl_delay(AGENT) or 0)

    def allow(self, url: str) -> bool:
        return self._parsed.can_fetch(url, AGENT)


parse_rules = lru_cache(maxsize=64)(Rules)


def directives(values: Iterable[str]) -> set[str]:
    """Those meant for us, from X-Robots-Tag headers or the content of robots meta tags."""
    found = set()
    for value in values:
        for_us = True
        for part in value.lower().split(","):
            if addressed := _ADDRESSED.match(part):
                for_us, part = addressed[1] == AGENT, addressed[2]
            if for_us and ":" not in part:
                found.update(part.replace(";", " ").split())
    return found | ({"noindex", "nofollow"} if "none" in found else set())


def forbids_pictures(given: set[str]) -> bool:
    return not given.isdisjoint({"noindex", "noimageindex"})


def retry_after(value: str) -> float | None:
    """The seconds that the header asks for, as a number or as a date."""
    try:
        if value.strip().replace(".", "", 1).isdecimal():
            return _pause(float(value))
        moment = parsedate_to_datetime(value)
        return _pause(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None


def _pause(seconds: float) -> float:
    return 0 if math.isnan(seconds) else min(max(seconds, 0), LONGEST_PAUSE)
