"""Encryption of sensitive values, under keys that never reach the database."""

import base64
import hashlib
import hmac
import json
import os
from collections.abc import Callable, Sequence
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from engram.domain.errors import EncryptionKeyUnavailable

KEY_BYTES = 32
_FORMAT = "v1"
_NONCE_BYTES = 12


def key_id(key: bytes) -> str:
    return hashlib.sha256(b"engram key id" + key).hexdigest()[:12]


def _prefix(key: bytes) -> str:
    return f"{_FORMAT}:{key_id(key)}:"


class Keyring:
    """The first key seals and any key opens, which is what lets keys be rotated.

    `keys` is asked on each use, so that a running server follows a rotation.
    """

    def __init__(self, keys: Callable[[], Sequence[bytes]]) -> None:
        self._keys = keys

    @property
    def current_prefix(self) -> str:
        """How every value sealed under the current key begins."""
        return _prefix(self._current())

    @property
    def prefixes(self) -> list[str]:
        """How the values that it can open begin."""
        return [_prefix(key) for key in self._keys()]

    def seal(self, value: Any, *, owner: str) -> str:
        """`owner` is authenticated too, so that a sealed value can't be moved to another."""
        key, nonce = self._current(), os.urandom(_NONCE_BYTES)
        ciphertext = AESGCM(key).encrypt(nonce, json.dumps(value).encode(), owner.encode())
        return _prefix(key) + base64.b64encode(nonce + ciphertext).decode()

    def open(self, sealed: str, *, owner: str) -> Any:
        try:
            _, wanted, payload = sealed.split(":")
            data = base64.b64decode(payload)
            nonce, ciphertext = data[:_NONCE_BYTES], data[_NONCE_BYTES:]
            return json.loads(AESGCM(self._find(wanted)).decrypt(nonce, ciphertext, owner.encode()))
        except (InvalidTag, ValueError):
            raise EncryptionKeyUnavailable(f"The encrypted value of {owner} is damaged.") from None

    def digest(self, text: str, *, blind: bool) -> str:
        """A blind one can be compared too, but its text can't be guessed without the key."""
        if not blind:
            return hashlib.sha256(text.encode()).hexdigest()
        subkey = hmac.digest(self._current(), b"engram blind index", "sha256")
        return hmac.new(subkey, text.encode(), "sha256").hexdigest()

    def _current(self) -> bytes:
        for key in self._keys():
            return key
        raise EncryptionKeyUnavailable(
            "This server has no encryption key. Set ENGRAM_ENCRYPTION_KEYS, "
            "or put encryption.keys back in the data folder."
        )

    def _find(self, wanted: str) -> bytes:
        for key in self._keys():
            if key_id(key) == wanted:
                return key
        raise EncryptionKeyUnavailable(
            f"This value was encrypted with key {wanted}, which this server doesn't have. "
            "Add it to ENGRAM_ENCRYPTION_KEYS, or to encryption.keys in the data folder."
        )
