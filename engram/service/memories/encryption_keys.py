"""Where the keys for sensitive values come from."""

import base64
import os

from engram.credentials import write_secret_file
from engram.domain.errors import EncryptionKeyUnavailable
from engram.domain.memories.keyring import KEY_BYTES
from engram.service.settings import ServerSettings

FILE_NAME = "encryption.keys"


def read_keys(settings: ServerSettings) -> list[bytes]:
    """Newest first."""
    if settings.encryption_keys:
        return _parse(settings.encryption_keys.get_secret_value(), "ENGRAM_ENCRYPTION_KEYS")
    file = settings.data_dir / FILE_NAME
    return _parse(file.read_text(encoding="utf-8-sig"), FILE_NAME) if file.exists() else []


def create_first_key(settings: ServerSettings) -> None:
    if not read_keys(settings):
        add_key(settings)


def add_key(settings: ServerSettings) -> None:
    """Put a new key before those in the data folder."""
    keys = [os.urandom(KEY_BYTES), *read_keys(settings)]
    lines = (base64.b64encode(key).decode() + "\n" for key in keys)
    write_secret_file(settings.data_dir / FILE_NAME, "".join(lines))


def _parse(text: str, origin: str) -> list[bytes]:
    malformed = EncryptionKeyUnavailable(
        f"Each key in {origin} must be {KEY_BYTES} bytes in Base64."
    )
    try:
        keys = [base64.b64decode(word, validate=True) for word in text.replace(",", " ").split()]
    except ValueError:
        raise malformed from None
    if any(len(key) != KEY_BYTES for key in keys):
        raise malformed
    return keys
