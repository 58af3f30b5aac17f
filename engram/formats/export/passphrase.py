"""Encrypts a stream of bytes under a passphrase.

The layout is ``MAGIC``, a 16-byte scrypt salt, and a Cobblestone-256 message: AES-256-GCM in
numbered chunks, so a chunk that is changed, moved or cut off fails to decrypt.
"""

import secrets
import unicodedata
from collections.abc import Iterable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from engram.domain.errors import InvalidInput

MAGIC = b"engram-encrypted/1\n"
_SALT_BYTES = 16
_PREAMBLE_BYTES = 56  # Cobblestone's own salt and its commitment to the key.
_READ_BYTES = 1 << 16


def is_encrypted(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def plain_chunks(path: Path, passphrase: str | None) -> Iterator[bytes]:
    """A file's bytes, decrypted if it is encrypted."""
    with path.open("rb") as stream:
        if not is_encrypted(path):
            yield from iter(partial(stream.read, _READ_BYTES), b"")
        elif passphrase is None:
            raise InvalidInput("The export is encrypted. Give its passphrase.", field="passphrase")
        else:
            yield from decrypt(stream, passphrase)


def encrypt(chunks: Iterable[bytes], passphrase: str) -> Iterator[bytes]:
    """The encrypted form of ``chunks``. The passphrase is checked before any of them is read."""
    _require_cobblestone()
    from cryptography.cobblestone import Cobblestone256Encryptor

    salt = secrets.token_bytes(_SALT_BYTES)
    encryptor = Cobblestone256Encryptor(_derive_key(passphrase, salt), MAGIC)

    def encrypted() -> Iterator[bytes]:
        yield MAGIC + salt
        yield from map(encryptor.update, chunks)
        yield encryptor.finalize()

    return encrypted()


def decrypt(stream: IO[bytes], passphrase: str) -> Iterator[bytes]:
    """Yield authenticated plain text. It is complete only if the iterator ends without error."""
    _require_cobblestone()
    from cryptography.cobblestone import Cobblestone256Decryptor

    if stream.read(len(MAGIC)) != MAGIC:
        raise InvalidInput("This is not an encrypted export that this version of Engram reads.")
    decryptor = Cobblestone256Decryptor(_derive_key(passphrase, stream.read(_SALT_BYTES)), MAGIC)
    try:
        yield decryptor.update(stream.read(_PREAMBLE_BYTES))
    except InvalidTag:
        raise InvalidInput("The passphrase is wrong.", field="passphrase") from None
    try:
        while chunk := stream.read(_READ_BYTES):
            yield decryptor.update(chunk)
        yield decryptor.finalize()
    except InvalidTag:
        raise InvalidInput("The encrypted file is cut short or damaged.") from None


def _require_cobblestone() -> None:
    if not find_spec("cryptography.cobblestone"):
        raise InvalidInput(
            "Encrypted exports need a newer version of the package cryptography than is installed. "
            "Intel Macs have none, so use an unencrypted export there.",
            field="passphrase",
        )


def _derive_key(passphrase: str, salt: bytes) -> bytes:
    if not passphrase:
        raise InvalidInput("The passphrase is empty.", field="passphrase")
    # Keyboards differ in how they compose accents. The cost is fixed by the format's version,
    # so that a file can't ask for a derivation that exhausts memory.
    secret = unicodedata.normalize("NFC", passphrase).encode(errors="surrogateescape")
    return Scrypt(salt=salt, length=32, n=2**17, r=8, p=1).derive(secret)
