"""Opens the embedder that the settings name."""

import asyncio

from engram.domain.errors import SetupError
from engram.providers.embeddings import Embedder
from engram.providers.settings import EmbeddingSettings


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
