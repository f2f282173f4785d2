"""A rate limit for each visitor, in bounded memory."""

from collections import OrderedDict
from ipaddress import IPv6Address, ip_address, ip_network

MAX_VISITORS = 50_000


class RateLimit:
    """A token bucket that holds a minute's allowance. For one thread."""

    def __init__(self, per_minute: float) -> None:
        self._interval = 60 / per_minute
        self._full_at: OrderedDict[str, float] = OrderedDict()

    def wait(self, visitor: str, now: float) -> float:
        """0, and the request is counted; or the seconds until it would be allowed."""
        full_at = max(self._full_at.get(visitor, now), now) + self._interval
        if (early := round(full_at - now - 60, 6)) > 0:
            return early
        self._full_at[visitor] = full_at
        self._full_at.move_to_end(visitor)
        if len(self._full_at) > MAX_VISITORS:
            self._full_at.popitem(last=False)
        return 0


def visitor_at(host: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        address = ip_address(host)
    except ValueError:  # whatever a proxy wrote
        return host
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return host
