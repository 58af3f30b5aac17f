import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engram.domain.errors import EncryptionKeyUnavailable
from engram.domain.memories.keyring import Keyring

OLD, NEW = b"o" * 32, b"n" * 32


def keyring(*keys):
    return Keyring(lambda: keys)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.recursive(st.none() | st.integers() | st.text(), st.lists, max_leaves=5))
def test_what_an_old_key_sealed_opens_after_a_rotation(value):
    assert keyring(NEW, OLD).open(keyring(OLD).seal(value, owner="a"), owner="a") == value


@pytest.mark.parametrize(
    ("keys", "owner", "message"),
    [((), "a", "doesn't have"), ((NEW,), "a", "doesn't have"), ((OLD,), "b", "damaged")],
)
def test_a_wrong_key_or_owner_is_a_clear_error(keys, owner, message):
    sealed = keyring(OLD).seal("secret", owner="a")

    with pytest.raises(EncryptionKeyUnavailable, match=message):
        keyring(*keys).open(sealed, owner=owner)


def test_equal_values_look_different_and_digests_need_the_key():
    assert keyring(OLD).seal(1, owner="a") != keyring(OLD).seal(1, owner="a")
    old, again, new = (keyring(key).digest("x", blind=True) for key in (OLD, OLD, NEW))
    assert old == again != new
