"""Where Neo4j is. It doesn't import the driver, so that a server can launch Java first."""

from pathlib import Path

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class DatabaseSettings(BaseSettings):
    """An outside Neo4j server or cluster."""

    model_config = SettingsConfigDict(env_prefix="NEO4J_", env_ignore_empty=True)

    uri: str | None = Field(
        default=None,
        description="`bolt://` for one server, `neo4j://` for a cluster, with `+s` for TLS. "
        "Unset, Engram runs a private Neo4j.",
    )
    username: str = Field(default="neo4j", description="The user to sign in as.")
    password: SecretStr = Field(default=SecretStr(""), description="That user's password.")
    database: str | None = Field(
        default=None, description="The database's name. Unset, it is the user's home database."
    )

    @property
    def is_routed(self) -> bool:
        return (self.uri or "").startswith("neo4j")


class PrivateDatabaseSettings(DatabaseSettings):
    """The Neo4j that Engram runs itself, and whose disk it can watch."""

    folder: Path
