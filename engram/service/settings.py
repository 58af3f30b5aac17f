"""A server's settings. docs/configuration.md lists them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from engram.credentials import default_data_dir
from engram.domain.errors import SetupError
from engram.domain.webhooks.addresses import AllowedHost
from engram.local_neo4j import LocalNeo4jSettings
from engram.providers.identity_settings import IdentitySettings
from engram.providers.settings import EmbeddingSettings, LanguageSettings
from engram.store.settings import DatabaseSettings

Group = TypeVar("Group", bound=BaseSettings)

_HOST_AND_PORT = r"([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?"


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _origin(text: str) -> str:
    origin = text.lower().removesuffix("/")
    if not re.fullmatch(rf"\*|[a-z-]+://{_HOST_AND_PORT}", origin):
        raise ValueError("each must be * or a scheme and a host, such as https://app.example.com")
    return origin


def _public_url(text: str) -> str:
    url = text.strip().lower().removesuffix("/")
    if not re.fullmatch(rf"https?://{_HOST_AND_PORT}", url):
        raise ValueError("must be a scheme and a host, such as https://engram.example.com")
    return url


def _allowed_host(text: str) -> str:
    AllowedHost.parse(text)
    return text


Origin = Annotated[str, AfterValidator(_origin)]
Host = Annotated[str, AfterValidator(_allowed_host)]


class ServerSettings(BaseSettings):
    """The server itself."""

    model_config = SettingsConfigDict(
        env_prefix="ENGRAM_", env_ignore_empty=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(
        default_factory=default_data_dir,
        description="Where credentials, encryption keys and the private Neo4j's data are kept. "
        "By default, `engram` in the user's data folder.",
    )
    host: str = Field(default="127.0.0.1", description="The address to listen on.")
    port: int = Field(
        default=8765, ge=0, le=65535, description="The port to listen on. 0 picks a free one."
    )
    public_url: Annotated[str, AfterValidator(_public_url)] | None = Field(
        default=None,
        description="The address at which people reach this server, such as "
        "`https://engram.example.com`. Set it behind a proxy or in a container.",
    )
    workers: int = Field(
        default=1, ge=1, le=64, description="How many processes serve requests on that port."
    )
    cors_origins: Annotated[tuple[Origin, ...], NoDecode, BeforeValidator(_listed)] = Field(
        default=(),
        description="The origins whose web pages may call the API, separated by commas, such as "
        "`https://app.example.com`. `*` allows all.",
    )
    webhook_allowed_hosts: Annotated[tuple[Host, ...], NoDecode, BeforeValidator(_listed)] = Field(
        default=(),
        description="The private hosts to which [webhooks](webhooks.md#addresses) may be sent, "
        "separated by commas, such as `chat.internal`, `10.0.0.5:8065` or `10.1.0.0/16`.",
    )
    requests_per_minute: int = Field(
        default=120_000, ge=1, description="What one key may send to one process in a minute."
    )
    failed_sign_ins_per_minute: int = Field(
        default=120,
        ge=1,
        description="How often one address may fail to sign in to one process in a minute, before "
        "its failures are answered with 429. Good keys from that address still work.",
    )
    log_level: Annotated[
        Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)
    ] = Field(
        default="info",
        description="`info` logs each request, `debug` adds the probes, and `warning` and `error` "
        "log only trouble.",
    )
    bootstrap: bool = Field(
        default=True,
        description="Whether a data folder without credentials gets a first workspace. Turn it off "
        "on further servers of one store.",
    )
    demo: bool = Field(
        default=False,
        description="Whether the data folder also gets a small workspace of made-up memories.",
    )
    unrelated_cosine: float = Field(
        default=0,
        ge=0,
        lt=1,
        description="The cosine that the embedding model gives unrelated texts, from which recall "
        "measures meaning. It is 0 for the default model, and about 0.7 for the e5 models.",
    )
    search_index_mb: int = Field(
        default=512,
        ge=0,
        description="The megabytes that each process may spend on its "
        "[search index](scaling.md#the-search-index). With 0, Neo4j answers every search.",
    )
    consolidation_hours: float = Field(
        default=24,
        ge=0,
        le=24 * 365,
        description="Hours between two consolidations of a workspace. 0 turns the schedule off.",
    )
    disk_reserve_mb: int | None = Field(
        default=None,
        ge=0,
        description="Writes are refused while the private Neo4j's disk has fewer megabytes free. "
        "By default 256, or a fifth of a smaller disk.",
    )
    kv_dialect: Literal["documented", "v0.6.9"] = Field(
        default="documented",
        description="The shapes of the key-value routes: those that OpenFang documents, or those "
        "that its version 0.6.9 serves.",
    )
    encryption_keys: SecretStr | None = Field(
        default=None,
        description="Base64 keys of 32 bytes for sensitive values, separated by commas, newest "
        "first. Unset, they are read from `encryption.keys` in the data folder.",
    )


@dataclass(frozen=True)
class Settings:
    server: ServerSettings = field(default_factory=ServerSettings)
    database: DatabaseSettings = field(default_factory=DatabaseSettings)
    embedding: EmbeddingSettings = field(default_factory=EmbeddingSettings)
    language: LanguageSettings = field(default_factory=LanguageSettings)
    identity: IdentitySettings = field(default_factory=IdentitySettings)


def read_settings(**server: Any) -> Settings:
    """From the environment, but for the server's settings that are given. Errors name variables."""
    _read(LocalNeo4jSettings)  # It is read again when it is needed, which may be much later.
    return Settings(
        _read(ServerSettings, **server),
        _read(DatabaseSettings),
        _read(EmbeddingSettings),
        _read(LanguageSettings),
        _read(IdentitySettings),
    )


def _read(group: type[Group], **given: Any) -> Group:
    try:
        return group(**given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        name = str(error["loc"][0]) if error["loc"] else "*"
        variable = (group.model_config["env_prefix"] + name).upper()
        source = f"--{name.replace('_', '-')}" if name in given else variable
        raise SetupError(f"{source}: {error['msg'].removeprefix('Value error, ')}.") from None
