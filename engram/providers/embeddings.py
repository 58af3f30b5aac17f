"""What every embedder offers, whether its model is local or on a server."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from engram.domain.recall.similarity import ModelProfile
from engram.providers.settings import EmbeddingSettings

Vector = list[float]
"""An embedding of unit length, so that a dot product is a cosine."""

MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PROBE = "How long is a vector?"
"""The first text that a model embeds."""

# A folder or a server may call a model anything, so it is known by the signs of its first numbers
# for the probe. Quantizing changes a few of them, and another model about half.
_SIGNS = 128
_CHANGED_SIGNS = 24
_PROFILES = {
    0x6AC4DE9977F07EA9C6213BB3D71E0C23: ModelProfile(multilingual=False),  # The default model.
    0x59F6E68D45E77AB485B1368BF310AD85: ModelProfile(exponent=0.75),  # The multilingual one.
}


class Embedder(Protocol):
    """An embedding model. A call that fails raises `ModelUnavailable`."""

    model: str
    """What the store records. Vectors are comparable when this and `dimensions` are the same."""

    dimensions: int
    profile: ModelProfile

    async def embed_documents(self, texts: Sequence[str]) -> list[Vector]:
        """One vector for each text to be stored, in order."""

    async def embed_query(self, text: str) -> Vector:
        """The vector of a question. It never waits for a batch of documents."""

    async def check_limits(self) -> None:
        """Raise a `SetupError` unless the model takes as much as the settings let it be sent."""

    async def aclose(self) -> None:
        """Release threads and connections."""


def model_identity(name: str, settings: EmbeddingSettings) -> str:
    """A model's name, with each setting that moves its stored vectors to another space."""
    if settings.provider == "local" and settings.pooling != "mean":
        name += f" pooling={settings.pooling}"
    if settings.document_prefix:
        name += f" prefix={settings.document_prefix!r}"
    return name


def profile_of(probed: Vector, settings: EmbeddingSettings) -> ModelProfile:
    """By a model's vector for `PROBE`. The cosines of an unknown one are taken as they are."""
    signs = sum(1 << at for at, value in enumerate(probed[:_SIGNS]) if value > 0)
    known = (it for key, it in _PROFILES.items() if (key ^ signs).bit_count() <= _CHANGED_SIGNS)
    profile = next(known, ModelProfile())
    if settings.multilingual is None:
        return profile
    return replace(profile, multilingual=settings.multilingual)
