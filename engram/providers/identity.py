"""The OpenID Connect provider. Authlib and joserfc do every check of a token."""

import asyncio
import logging
import math
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from textwrap import shorten
from typing import Any, NamedTuple

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.common.security import generate_token
from authlib.integrations.httpx_client import AsyncOAuth2Client
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry
from pydantic import BaseModel

from engram.domain.access.accounts import Account, folded
from engram.domain.access.permissions import Identity
from engram.domain.errors import IdentityProviderUnavailable, Unauthenticated
from engram.providers.identity_settings import IdentitySettings, is_local

logger = logging.getLogger(__name__)

SCOPES = ("openid", "email")
TIMEOUT_SECONDS = 5
KEYS_TTL = timedelta(minutes=1)
"""How long a signing key that the provider has withdrawn may still be trusted."""
_SECONDS_BETWEEN_FETCHES = 1
_SKEW_SECONDS = 60
_SIGNATURES = JWSRegistry(
    algorithms=[*(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512))],
    strict_check_header=False,
)


class Attempt(NamedTuple):
    """What a browser keeps between leaving for the provider and coming back."""

    state: str
    nonce: str
    verifier: str

    @classmethod
    def new(cls) -> "Attempt":
        return cls(generate_token(24), generate_token(24), generate_token(48))


class _Metadata(BaseModel):
    issuer: str
    authorization_endpoint: str
    token_endpoint: str
    jwks_uri: str
    userinfo_endpoint: str | None = None


class IdentityProvider:
    """It is first asked when it is needed, so Engram starts and serves keys while it is down."""

    def __init__(self, settings: IdentitySettings, clock: Callable[[], datetime]) -> None:
        self.settings, self._clock = settings, clock
        self._tls = httpx2.create_ssl_context()
        self._keys = KeySet([])
        self._keys_checked_at = clock()
        self._fetching = asyncio.Lock()
        self._fetch_began = -math.inf
        self._fetch_failed = False

    async def sign_in_url(self, attempt: Attempt, callback: str, *, ask_again: bool) -> str:
        async with self._client(callback) as client:
            url, _ = client.create_authorization_url(
                (await self._metadata(client)).authorization_endpoint,
                state=attempt.state,
                nonce=attempt.nonce,
                code_verifier=attempt.verifier,
                prompt="login" if ask_again else None,
            )
        return str(url)

    async def signed_in(self, attempt: Attempt, callback: str, code: str) -> Account:
        """Trade the code that the browser brought back."""
        async with self._client(callback) as client:
            metadata = await self._metadata(client)
            with self._refusing(f"The answer of {self.settings.label}", is_logged=True):
                with self._asking():
                    tokens = await client.fetch_token(
                        metadata.token_endpoint, code=code, code_verifier=attempt.verifier
                    )
                token = await self._verified(tokens.get("id_token", ""), [self.settings.client_id])
                expected = {
                    "nonce": attempt.nonce,
                    "client_id": self.settings.client_id,
                    "access_token": tokens.get("access_token"),
                }
                CodeIDToken(token.claims, token.header, params=expected).validate(
                    self._now(), _SKEW_SECONDS
                )
                claims = token.claims
                if metadata.userinfo_endpoint and {"email", "email_verified"} - claims.keys():
                    with self._asking():
                        answer = await client.get(metadata.userinfo_endpoint)
                        claims = dict(answer.raise_for_status().json())
                    subject: jwt.ClaimsOption = {"essential": True, "value": token.claims["sub"]}
                    jwt.BaseClaimsRegistry(sub=subject).validate(claims)
        return self._account(claims)

    async def bearer_of(self, token: str, audiences: Collection[str]) -> tuple[Account, datetime]:
        """Whose access token it is, and when it expires."""
        with self._refusing("The access token"):
            claims = (await self._verified(token, audiences)).claims
            return self._account(claims), datetime.fromtimestamp(claims["exp"], UTC)

    async def _verified(self, text: str, audiences: Collection[str]) -> jwt.Token:
        if self._keys and not timedelta() <= self._clock() - self._keys_checked_at < KEYS_TTL:
            self._keys_checked_at = self._clock()  # So that only this request waits.
            with suppress(IdentityProviderUnavailable):
                await self._fetch_keys()
        try:
            token = jwt.decode(text, self._keys, registry=_SIGNATURES)
        except InvalidKeyIdError:
            await self._fetch_keys()
            token = jwt.decode(text, self._keys, registry=_SIGNATURES)
        jwt.JWTClaimsRegistry(
            self._now(),
            _SKEW_SECONDS,
            iss={"essential": True, "value": self.settings.issuer},
            aud={"essential": True, "values": list(audiences)},
            sub={"essential": True},
            exp={"essential": True},
        ).validate(token.claims)
        # The leeway is for a provider whose clock is ahead, and must not lengthen a token's life.
        jwt.JWTClaimsRegistry(self._now()).validate_exp(token.claims["exp"])
        return token

    async def _fetch_keys(self) -> None:
        """All who wait share one fetch, so made-up tokens can't flood the provider."""
        asked_at = time.monotonic()
        async with self._fetching:
            if self._fetch_began < asked_at:
                pause = self._fetch_began + _SECONDS_BETWEEN_FETCHES - time.monotonic()
                await asyncio.sleep(max(pause, 0))
                self._fetch_began, self._fetch_failed = time.monotonic(), True
                async with self._client() as client:
                    address = (await self._metadata(client)).jwks_uri
                    with self._asking():
                        self._keys = KeySet.import_key_set(await _document(client, address))
                self._keys_checked_at, self._fetch_failed = self._clock(), False
            elif self._fetch_failed:
                raise self._unavailable()

    async def _metadata(self, client: AsyncOAuth2Client) -> _Metadata:
        issuer = self.settings.issuer
        with self._asking():
            address = f"{issuer.removesuffix('/')}/.well-known/openid-configuration"
            metadata = _Metadata.model_validate(await _document(client, address))
            if metadata.issuer != issuer:
                raise ValueError(f"ENGRAM_OIDC_ISSUER is {issuer}, but it says {metadata.issuer}")
        return metadata

    def _client(self, callback: str | None = None) -> AsyncOAuth2Client:
        """One for each use, because it keeps the tokens that it gets."""
        secret = self.settings.client_secret
        return AsyncOAuth2Client(
            self.settings.client_id,
            secret.get_secret_value() if secret else None,
            scope=" ".join(SCOPES),
            redirect_uri=callback,
            code_challenge_method="S256",
            leeway=0,
            timeout=TIMEOUT_SECONDS,
            verify=self._tls,
            trust_env=not is_local(self.settings.issuer),  # No proxy could reach it there.
        )

    def _account(self, claims: Mapping[str, Any]) -> Account:
        email = claims.get("email")
        return Account(
            Identity(issuer=self.settings.issuer, subject=claims["sub"]),
            folded(email) if email and isinstance(email, str) else None,
            is_verified=claims.get("email_verified") in (True, "true"),  # Cognito sends text.
        )

    def _now(self) -> int:
        return int(self._clock().timestamp())

    def _unavailable(self) -> IdentityProviderUnavailable:
        return IdentityProviderUnavailable(
            f"Engram gets no usable answer from {self.settings.label}, and its log says why. "
            "Try again later, or use a key."
        )

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.HTTPError, JoseError, ValueError, KeyError, TypeError) as error:
            logger.warning("The identity provider failed: %r", error)
            raise self._unavailable() from None

    @contextmanager
    def _refusing(self, what: str, *, is_logged: bool = False) -> Iterator[None]:
        try:
            yield
        except (AuthlibBaseError, JoseError, ValueError, TypeError, OverflowError) as error:
            cause = _cause_of(error)
            if is_logged:
                logger.warning("A sign-in was refused: %s", cause)
            raise Unauthenticated(f"{what} was refused ({cause}).") from None


def _cause_of(error: Exception) -> str:
    """The libraries may quote the token's header, which anyone can write."""
    cause = "Malformed token"
    if isinstance(error, JoseError):
        cause = error.description or error.error
    elif isinstance(error, AuthlibBaseError):
        cause = str(error)
    return shorten(cause.encode("ascii", "replace").decode(), 200).rstrip(".:")


async def _document(client: AsyncOAuth2Client, address: str) -> Any:
    answer = await client.request("GET", address, withhold_token=True)
    return answer.raise_for_status().json()
