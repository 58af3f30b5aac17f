"""Which OpenID Connect provider to trust."""

from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


def is_local(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


class IdentitySettings(BaseSettings):
    """Single sign-on. [It is on](single-sign-on.md) when an issuer and a client are set."""

    model_config = SettingsConfigDict(
        env_prefix="ENGRAM_OIDC_",
        env_ignore_empty=True,
        hide_input_in_errors=True,
        str_strip_whitespace=True,
    )

    issuer: str = Field(
        default="",
        description="The OpenID Connect provider's issuer, spelled exactly as in its tokens, such "
        "as `https://login.example.com/realms/staff`.",
    )
    client_id: str = Field(default="", description="The console's client id at the provider.")
    client_secret: SecretStr | None = Field(
        default=None, description="That client's secret. Leave it unset for a public client."
    )
    name: str | None = Field(
        default=None,
        description="The provider's name in \"Sign in with …\". By default, the issuer's host.",
    )
    audience: str | None = Field(
        default=None,
        description="What an access token's `aud` must hold. By default, the server's public "
        "address, alone or followed by `/mcp` or `/graphql`.",
    )
    contact: str = Field(
        default="an admin of your team's workspace",
        description="Whom those without an invitation are told to ask, such as `it@example.com`.",
    )

    @property
    def label(self) -> str:
        return self.name or urlsplit(self.issuer).hostname or ""

    @field_validator("issuer")
    @classmethod
    def _is_safe_to_ask(cls, issuer: str) -> str:
        url = urlsplit(issuer)
        schemes = ("https", "http") if is_local(issuer) else ("https",)
        if issuer and not (url.scheme in schemes and url.hostname):
            raise ValueError("must begin with https://, unless the provider is on this machine")
        if "/.well-known/" in issuer:
            raise ValueError("must end before /.well-known/")
        return issuer

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if bool(self.issuer) != bool(self.client_id):
            raise ValueError("set both ENGRAM_OIDC_ISSUER and ENGRAM_OIDC_CLIENT_ID, or neither")
        if self.audience == self.client_id:
            raise ValueError(
                "the audience must not be the client's id, or ID tokens would pass as access tokens"
            )
        return self
