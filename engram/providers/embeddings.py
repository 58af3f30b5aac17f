"""Text to vectors, by a local model or a server."""

import asyncio
from collections.abc import Sequence
from typing import Protocol

from engram.domain.errors import SetupError
from engram.providers.settings import EmbeddingSettings

__all__ = ["Embedder", "EmbeddingSettings", "Vector", "open_embedder"]

Vector = list[float]
"""An embedding of unit length, so that a dot product is a cosine."""


class Embedder(Protocol):
    """An embedding model. A call that fails raises `ModelUnavailable`."""

    model: str
    """What the store records. Vectors are comparable when this and `dimensions` are the same."""

    dimensions: int

    async def embed_documents(self, texts: Sequence[str]) -> list[Vector]:
        """One vector for each text to be stored, in order."""

    async def embed_query(self, text: str) -> Vector:
        """The vector of a question. It never waits for a batch of documents."""

    async def aclose(self) -> None:
        """Release threads and connections."""


async def open_embedder(settings: EmbeddingSettings) -> Embedder:
    """Load or reach the configured model, or raise a `SetupError` that says what to do."""
    # Either provider's library takes about a second to import, so only the chosen one is.
    if settings.provider == "openai":
        from engram.providers.remote_embedder import RemoteEmbedder

        return await RemoteEmbedder.connect(settings)
    if settings.base_url:
        raise SetupError(
            "ENGRAM_EMBEDDING_BASE_URL is set, but the embedding provider is local. "
            "Set ENGRAM_EMBEDDING_PROVIDER=openai to use that server, or unset the URL."
        )
    return await asyncio.to_thread(_load_local, settings)


def _load_local(settings: EmbeddingSettings) -> Embedder:
    from engram.providers.local_embedder import LocalEmbedder

    return LocalEmbedder(settings)


def identity(name: str, settings: EmbeddingSettings) -> str:
    """A model's name, with each setting that moves its stored vectors to another space."""
    if settings.provider == "local" and settings.pooling != "mean":
        name += f" pooling={settings.pooling}"
    if settings.document_prefix:
        name += f" prefix={settings.document_prefix!r}"
    return name
