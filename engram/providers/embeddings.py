"""What every embedder offers, whether its model is local or on a server."""

from collections.abc import Sequence
from typing import Protocol

from engram.providers.settings import EmbeddingSettings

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


def model_identity(name: str, settings: EmbeddingSettings) -> str:
    """A model's name, with each setting that moves its stored vectors to another space."""
    if settings.provider == "local" and settings.pooling != "mean":
        name += f" pooling={settings.pooling}"
    if settings.document_prefix:
        name += f" prefix={settings.document_prefix!r}"
    return name
