"""The rules for addresses, as pure functions. Nothing here opens a connection."""

from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.errors import SetupError
from engram.domain.webhooks.addresses import is_public, permitted
from engram.service.settings import read_settings

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.3 168.63.129.16
    169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1
    240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1
    64:ff9b:1::8.8.8.8 2001::1 2001:db8::1 2002:7f00:1:: fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0
    64:ff9b::10.0.0.1 fec0::1 ff02::1 ff0e::1
"""
PUBLIC = "1.1.1.1 172.15.255.255 172.32.0.0 100.128.0.0 2606:4700::1111 64:ff9b::1.1.1.1"


def test_only_the_open_internet_is_public():
    assert [it for it in NOT_PUBLIC.split() if is_public(ip_address(it))] == []
    assert [it for it in PUBLIC.split() if not is_public(ip_address(it))] == []


@settings(derandomize=True, max_examples=200)
@given(st.ip_addresses(v=4))
def test_an_ipv6_spelling_changes_nothing(address: IPv4Address):
    for prefix in ("::ffff:", "64:ff9b::"):
        assert is_public(IPv6Address(f"{prefix}{address}")) == is_public(address)


def test_a_name_with_mixed_addresses_keeps_only_the_public_ones():
    resolved = ["10.0.0.1", "1.1.1.1", "::1", "1.1.1.1"]
    assert permitted("mixed.example", 443, resolved, []) == [ip_address("1.1.1.1")]


@pytest.mark.parametrize(
    ("exception", "address", "is_allowed"),
    [
        ("Chat.Internal.", "10.1.2.3", True),
        ("chat.internal:8065", "10.1.2.3", True),
        ("chat.internal:443", "10.1.2.3", False),
        ("internal", "10.1.2.3", False),
        ("10.1.2.3", "10.1.2.3", True),
        ("10.1.2.3", "::ffff:10.1.2.3", True),
        ("10.1.2.3", "10.1.2.30", False),
        ("10.1.2.3:8065", "10.1.2.3", True),
        ("10.1.2.3:80", "10.1.2.3", False),
        ("10.1.0.0/16", "10.1.2.3", True),
        ("10.1.0.0/16", "10.2.2.3", False),
        ("fd00::/8", "fd00::5", True),
        ("[fd00::5]:8065", "fd00::5", True),
        ("fd00::5", "10.1.2.3", False),
    ],
)
def test_an_exception_covers_its_name_or_network_and_no_more(exception, address, is_allowed):
    assert bool(permitted("chat.internal", 8065, [address], [exception])) == is_allowed


@pytest.mark.parametrize("value", ["*", "https://chat.internal", "10.0.0.0/33", "a:b"])
def test_a_malformed_exception_stops_the_start(value, monkeypatch):
    monkeypatch.setenv("ENGRAM_WEBHOOK_ALLOWED_HOSTS", f"chat.internal, {value}")
    with pytest.raises(SetupError, match="ENGRAM_WEBHOOK_ALLOWED_HOSTS: each must be a name"):
        read_settings()
