"""An embedding model behind OpenAI's API."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from math import hypot, isfinite
from typing import Self

from pydantic import BaseModel

from engram import metrics
from engram.domain.errors import ModelUnavailable, SetupError
from engram.domain.recall.similarity import ModelProfile
from engram.providers.embeddings import PROBE, Vector, model_identity, profile_of
from engram.providers.model_server import ModelServer, RequestRefused
from engram.providers.settings import EmbeddingSettings

DEFAULT_MODEL = "text-embedding-3-small"
# OpenAI's limits. No token is shorter than a byte, so counting bytes needs no tokenizer.
TOKENS_PER_TEXT = 8_191
TOKENS_PER_REQUEST = 300_000
_SHORT_BYTES = 120
"""Every model takes a text of this length."""


class _Embedding(BaseModel):
    index: int = 0  # Some servers leave it out, and answer in order.
    embedding: list[float]


class _Embeddings(BaseModel):
    data: list[_Embedding]


class RemoteEmbedder:
    """Embeds in batches, and checks every vector before the store can see it."""

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        self._name = settings.model or DEFAULT_MODEL
        self._server = ModelServer(settings, role="embedding model", retries_timeouts=False)
        self.model = model_identity(self._name, settings)
        self.dimensions = settings.dimensions or 0
        self.profile = ModelProfile()

    @classmethod
    async def connect(cls, settings: EmbeddingSettings) -> Self:
        """Ask for one vector, which proves the settings and shows the model's dimensions."""
        embedder = cls(settings)
        try:
            probed = await embedder._embed_query(PROBE)
        except ModelUnavailable as error:
            await embedder.aclose()
            raise SetupError(error.message) from None
        embedder.dimensions, embedder.profile = len(probed), profile_of(probed, settings)
        return embedder

    async def embed_query(self, text: str) -> Vector:
        seconds = self._settings.query_timeout
        try:
            async with asyncio.timeout(seconds):
                return await self._embed_query(text)
        except TimeoutError:
            metrics.MODEL_FAILURES.inc()
            problem = f"The embedding model did not answer within {seconds:g} s."
            raise ModelUnavailable(problem) from None

    async def _embed_query(self, text: str) -> Vector:
        [vector] = await self._request([self._truncated(self._settings.query_prefix + text)])
        return vector

    async def embed_documents(self, texts: Sequence[str]) -> list[Vector]:
        inputs = [self._truncated(self._settings.document_prefix + text) for text in texts]
        vectors: dict[str, Vector] = {}
        for batch in self._batches(list(dict.fromkeys(inputs))):
            try:
                vectors.update(zip(batch, await self._request(batch), strict=True))
            except RequestRefused as error:
                raise RequestRefused(error.message + _advice_on(batch)) from None
        return [vectors[text] for text in inputs]

    async def check_limits(self) -> None:
        """Gemini takes 100 texts in a request, and llama.cpp by default 512 tokens of each."""
        length, count = self._settings.max_tokens or TOKENS_PER_TEXT, self._settings.batch_size
        try:
            # Each of these characters is a token, as in the densest of real texts.
            taken_length = await self._most_taken(length, lambda size: [("a," * size)[:size]])
            taken_count = await self._most_taken(count, lambda size: list(map(str, range(size))))
        except ModelUnavailable as error:
            raise SetupError(error.message) from None
        problems = [
            f"The embedding model refuses {what}. Set ENGRAM_EMBEDDING_{setting}={taken}."
            for what, setting, sent, taken in (
                (f"a text of {length} tokens", "MAX_TOKENS", length, taken_length),
                (f"{count} texts in one request", "BATCH_SIZE", count, taken_count),
            )
            if taken < sent
        ]
        if problems:
            raise SetupError("\n".join(problems))

    async def _most_taken(self, wanted: int, texts_of: Callable[[int], list[str]]) -> int:
        """The largest size up to `wanted` that the server accepts, found by bisection."""
        taken, refused, size = 0, wanted + 1, wanted
        while size > taken:
            try:
                await self._request(texts_of(size))
                taken = size
            except RequestRefused:
                if size == 1:  # Then no size is the cause.
                    raise
                refused = size
            size = (taken + refused) // 2
        return taken

    async def aclose(self) -> None:
        await self._server.aclose()

    def _truncated(self, text: str) -> str:
        """As much of a text as the server takes. It refuses an empty one."""
        limit = self._settings.max_tokens or TOKENS_PER_TEXT
        return text.encode()[:limit].decode(errors="ignore") or " "

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        longest = max((len(text.encode()) for text in texts), default=1)
        size = max(1, min(self._settings.batch_size, TOKENS_PER_REQUEST // longest))
        return (texts[at : at + size] for at in range(0, len(texts), size))

    async def _request(self, texts: list[str]) -> list[Vector]:
        body: dict[str, object] = {"model": self._name, "input": texts, "encoding_format": "float"}
        if self._settings.dimensions:
            body["dimensions"] = self._settings.dimensions
        reply = await self._server.post("/embeddings", body, _Embeddings)
        if len(reply.data) != len(texts):
            raise ModelUnavailable(
                f"The embedding model gave {len(reply.data)} vectors for {len(texts)} texts."
            )
        in_order = sorted(reply.data, key=lambda item: item.index)
        return [self._normalized(item.embedding) for item in in_order]

    def _normalized(self, vector: list[float]) -> Vector:
        if self.dimensions and len(vector) != self.dimensions:
            raise ModelUnavailable(
                f"The embedding model gave {len(vector)} dimensions where {self.dimensions} were "
                "expected. Check ENGRAM_EMBEDDING_MODEL and ENGRAM_EMBEDDING_DIMENSIONS."
            )
        length = hypot(*vector)
        if not length or not isfinite(length):
            raise ModelUnavailable("The embedding model gave a vector that is zero or not finite.")
        return [value / length for value in vector]


def _advice_on(batch: list[str]) -> str:
    """Servers don't tell in one way that a request is too large, so any refusal may mean it."""
    longest = max(len(text.encode()) for text in batch)
    advice = ""
    if longest > _SHORT_BYTES:
        advice += f" If a text of {longest} bytes is too long, lower ENGRAM_EMBEDDING_MAX_TOKENS."
    if len(batch) > 1:
        advice += f" If {len(batch)} texts are too many, lower ENGRAM_EMBEDDING_BATCH_SIZE."
    return advice and f"{advice} `engram doctor` finds the server's limits."
