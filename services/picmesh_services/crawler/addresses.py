"""The guard that keeps a web page from steering the crawler into a private network."""

import asyncio
import socket
from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpcore

from picmesh.network import join_address

CONNECT_SECONDS = 4  # for each address but the last

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# The registry calls these global: protocol assignments, and Azure's service for its own guests.
_SPECIAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


class PrivateAddress(Exception):
    """The guard has refused a connection. The message is the host and the port."""


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    if isinstance(address, IPv4Address):
        special = address.is_multicast or any(address in network for network in _SPECIAL)
        return address.is_global and not special
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if inner := address.ipv4_mapped or address.sixtofour:
        return is_public(inner)
    return address.is_global and address in _GLOBAL_UNICAST


def may_connect(host: str, port: int, address: str, named: Collection[str]) -> bool:
    """A named host without a port stands for the two default ports, not for all."""
    if is_public(found := ip_address(address)):
        return True
    # Clouds keep their credentials there, and a site's owner decides where its name leads.
    if (getattr(found, "ipv4_mapped", None) or found).is_link_local and address != host:
        return False
    with_port = join_address(host, port)
    return with_port in named or (port in (80, 443) and with_port.rpartition(":")[0] in named)


class GuardedNetwork(httpcore.AsyncNetworkBackend):
    """Looks a name up once, and connects to the very address that it has checked.

    Every connection is made here, so the rule holds whatever redirect led to it.
    """

    def __init__(self, private_hosts: Collection[str]) -> None:
        self._private_hosts = private_hosts
        self._network = httpcore.AnyIOBackend()

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.AsyncNetworkStream:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
        addresses = list(dict.fromkeys(str(where[0]) for *_, where in found))
        if not all(may_connect(host, port, address, self._private_hosts) for address in addresses):
            raise PrivateAddress(join_address(host, port))
        for address in addresses[:-1]:
            try:
                return await self._network.connect_tcp(address, port, CONNECT_SECONDS)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return await self._network.connect_tcp(addresses[-1], port, timeout)
