"""Runs tests/integrations/identity_provider.mjs on loopback."""

import json
import shutil
import socket
import subprocess
import time
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from joserfc import jwt
from joserfc.jwk import RSAKey

from engram.providers.identity_settings import IdentitySettings

SCRIPT = Path(__file__).parents[1] / "integrations" / "identity_provider.mjs"
CLIENT = {"client_id": "console", "client_secret": "a secret: +/%"}


class Person(NamedTuple):
    subject: str
    email: str


def new_key():
    return RSAKey.generate_key(2048, auto_kid=True)


class Provider:
    def __init__(self, folder):
        """`folder` has `node_modules`."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.issuer = f"http://127.0.0.1:{free.getsockname()[1]}"
        self._script, self._file = shutil.copy(SCRIPT, folder), folder / "identity_provider.json"
        self._settings = {"issuer": self.issuer, "accounts": {}}
        self.key = new_key()

    def engram_settings(self):
        return IdentitySettings(issuer=self.issuer, name="Acme", contact="it@acme.test", **CLIENT)

    def set(self, **settings):
        self._settings |= settings
        self._file.write_text(json.dumps(self._settings))

    def start(self):
        self.set(keys=[self.key.as_dict(private=True)])
        command = ["node", self._script, self._file]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert "listening\n" in self._process.stdout

    def stop(self):
        with self._process:
            self._process.kill()

    def rotate_keys(self):
        self.stop()
        self.key = new_key()
        self.start()

    def person(self, email=None, *, verified=True, subject=None):
        person = Person(subject or uuid4().hex, email or f"{uuid4().hex}@acme.test")
        claims = {"email": person.email, "email_verified": verified}
        self.set(accounts=self._settings["accounts"] | {person.subject: claims})
        return person

    def access_token(self, person, audience, key=None, **changes):
        """As the provider issues them, but for the `changes`. None leaves a claim out."""
        key, now = key or self.key, int(time.time())
        claims = {"iss": self.issuer, "sub": person.subject, "aud": audience, "iat": now}
        claims |= {"exp": now + 600, **changes}
        present = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode({"alg": "RS256", "typ": "at+jwt", "kid": key.kid}, present, key)
