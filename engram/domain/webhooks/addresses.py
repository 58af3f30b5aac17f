"""Which addresses a webhook may be sent to."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address

_HOST_AND_PORT = re.compile(
    r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<host>[a-z0-9_.-]+))(?::(?P<port>[0-9]{1,5}))?"
)
_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
# Some or all supported versions of Python call these global.
_NOT_PUBLIC = (
    IPv4Network("168.63.129.16/32"),  # Azure's services for the machine itself.
    IPv4Network("192.0.0.0/24"),
    IPv4Network("192.88.99.0/24"),
    IPv6Network("2001::/23"),
    IPv6Network("2002::/16"),
)


@dataclass(frozen=True)
class AllowedHost:
    """An operator's exception: a name or a network, on one port or on all."""

    host: str | IPv4Network | IPv6Network
    port: int | None = None

    @classmethod
    def parse(cls, text: str) -> "AllowedHost":
        with suppress(ValueError):
            return cls(ip_network(text, strict=False))
        if not (parts := _HOST_AND_PORT.fullmatch(text.lower())):
            raise ValueError(
                "each must be a name, an address or a network, such as chat.internal, "
                "10.0.0.5:8065 or 10.1.0.0/16"
            )
        host, port = parts["ipv6"] or parts["host"], int(parts["port"]) if parts["port"] else None
        with suppress(ValueError):
            return cls(ip_network(host), port)
        return cls(host.removesuffix("."), port)

    def covers(self, name: str, address: Address, port: int) -> bool:
        if self.port not in (None, port):
            return False
        if isinstance(self.host, str):
            return self.host == name.lower().removesuffix(".")
        return _unwrapped(address) in self.host


def is_public(address: Address) -> bool:
    address = _unwrapped(address)
    if address.version == 6 and address not in _GLOBAL_UNICAST:
        return False
    is_special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not is_special


def permitted(
    name: str, port: int, resolved: Iterable[str], exceptions: Iterable[str]
) -> list[Address]:
    """Those of the addresses that `name` resolved to which may be connected to, in their order."""
    allowed = [AllowedHost.parse(exception) for exception in exceptions]
    return [
        address
        for address in dict.fromkeys(map(ip_address, resolved))
        if is_public(address) or any(host.covers(name, address, port) for host in allowed)
    ]


def _unwrapped(address: Address) -> Address:
    """The IPv4 address that an IPv6 address leads to, if it is only another spelling of one."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address
