"""A server's settings. docs/configuration.md lists them."""

from dataclasses import dataclass, field
from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from engram.credentials import default_data_dir
from engram.providers.settings import EmbeddingSettings, LanguageSettings
from engram.store.database import DatabaseSettings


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
    bootstrap: bool = Field(
        default=True,
        description="Whether a data folder without credentials gets a first workspace. Turn it off "
        "on further servers of one store.",
    )
    unrelated_cosine: float = Field(
        default=0,
        ge=0,
        lt=1,
        description="The cosine that the embedding model gives unrelated texts, from which recall "
        "measures meaning. It is 0 for the default model, and about 0.7 for the e5 models.",
    )
    consolidation_hours: float = Field(
        default=24,
        ge=0,
        le=24 * 365,
        description="Hours between two consolidations of a workspace. 0 turns the schedule off.",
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
