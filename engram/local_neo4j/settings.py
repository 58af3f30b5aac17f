"""Settings of the private Neo4j server."""

from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_cache_path
from pydantic import Field, HttpUrl, StringConstraints
from pydantic_settings import BaseSettings, SettingsConfigDict

MemorySize = Annotated[str, StringConstraints(pattern=r"^[1-9][0-9]*[mMgG]$")]


class LocalNeo4jSettings(BaseSettings):
    """How Engram runs its own Neo4j. None of this applies to an outside server."""

    model_config = SettingsConfigDict(env_prefix="ENGRAM_NEO4J_", env_ignore_empty=True)

    heap: MemorySize = Field(
        default="768m", description="The largest Java heap, such as `768m` or `4g`."
    )
    page_cache: MemorySize = Field(
        default="256m", description="Memory that caches the graph's files, such as `256m` or `2g`."
    )
    browser: bool = Field(default=True, description="Whether to serve Neo4j Browser on loopback.")
    maven_url: HttpUrl | None = Field(
        default=None, description="A Maven mirror to fetch Neo4j from, in place of Maven Central."
    )
    cache_dir: Path = Field(
        default_factory=lambda: user_cache_path("engram", appauthor=False),
        description="Where Neo4j's jars and Java's ahead-of-time cache are kept. By default, "
        "`engram` in the user's cache folder.",
    )
    aot_cache: Literal["auto", "existing", "off"] = Field(
        default="auto",
        description="Java's ahead-of-time cache, which speeds up a start. `auto` builds it in the "
        "background if it is missing, and `existing` only uses one that is there.",
    )
    start_timeout: float = Field(
        default=300, gt=0, description="Seconds to wait for Neo4j to start, recovery included."
    )

    @property
    def jar_folder(self) -> Path:
        return self.cache_dir.expanduser().resolve() / "jars"

    @property
    def aot_folder(self) -> Path:
        return self.jar_folder.with_name("aot")
