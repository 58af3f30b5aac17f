from io import BytesIO

import pytest

from engram.domain.errors import InvalidInput
from engram.formats.export.passphrase import decrypt, encrypt

PLAIN = b"The codename is plum-otter\n" * 5_000


@pytest.fixture(scope="module")
def encrypted():
    return b"".join(encrypt([PLAIN[:10], b"", PLAIN[10:]], "caf\u00e9"))


def test_round_trip_however_the_accent_is_typed(encrypted):
    assert b"plum-otter" not in encrypted
    assert b"".join(decrypt(BytesIO(encrypted), "cafe\u0301")) == PLAIN


def test_a_wrong_passphrase_is_named(encrypted):
    with pytest.raises(InvalidInput, match="passphrase is wrong"):
        list(decrypt(BytesIO(encrypted), "tea"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-1],
        lambda data: data[:40],
        lambda data: data[: 91 + 16_400],  # exactly after the first chunk
        lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:],
    ],
)
def test_damage_is_detected(encrypted, damage):
    with pytest.raises(InvalidInput, match="cut short or damaged"):
        list(decrypt(BytesIO(damage(encrypted)), "caf\u00e9"))
