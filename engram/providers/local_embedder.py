"""An ONNX embedding model that runs in this process."""

import asyncio
import os
from collections import deque
from collections.abc import Awaitable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

# These libraries read their switches once, when they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from fastembed.common.utils import available_cpu_count
from huggingface_hub import snapshot_download

from engram.domain.errors import SetupError
from engram.providers import int8_model
from engram.providers.embeddings import PROBE, Vector, model_identity, profile_of
from engram.providers.settings import EmbeddingSettings

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_MODEL_TOKENS = 256  # What its authors use. The ONNX export says 512.
MODEL_FILE = "onnx/model.onnx"
WEIGHT_FILES = ["onnx/model.onnx?data*", "onnx/Constant_*"]
"""An ONNX file holds at most 2 GB, so a large model keeps its weights beside it."""
MAX_THREADS = 8
CHUNK_SIZE = 16
SHARING_CHARS = 300
"""A run for one short text mostly reads the weights, so single writes of such texts share one."""
# ONNX Runtime keeps the memory of its largest run, and larger runs are no faster on a CPU.
TOKENS_PER_RUN = 512


class LocalEmbedder:
    """Runs the model on threads of its own, so it can serve any event loop.

    Each run takes one core, and a batch is spread over several runs. ONNX Runtime's own pool would
    spin between runs, on cores that the database needs. Questions and small writes have threads
    apart from those for batches.
    """

    def __init__(self, settings: EmbeddingSettings) -> None:
        name = settings.model or DEFAULT_MODEL
        self._settings = settings
        self._int8: int8_model.Int8Model | None = None
        try:
            self._onnx = _load_with_weights(name, settings)
            probed = self._embed_query(PROBE)
        except Exception as error:  # The hub, the tokenizer and the runtime share no base class.
            raise SetupError(
                f"The embedding model {name} could not be loaded: {error}\n"
                f"Its first use downloads it from Hugging Face into {settings.cache_dir}. Check "
                "the name and the network, or set ENGRAM_EMBEDDING_MODEL to a folder that holds "
                "onnx/model.onnx, tokenizer.json and tokenizer_config.json."
            ) from error
        self.dimensions, self.profile = len(probed), profile_of(probed, settings)
        if settings.dimensions not in (None, self.dimensions):
            raise SetupError(
                f"{name} makes vectors of {self.dimensions} dimensions, not "
                f"{settings.dimensions}. Unset ENGRAM_EMBEDDING_DIMENSIONS."
            )
        if name == DEFAULT_MODEL:
            self._int8 = int8_model.load(name, settings.cache_dir, _tokenizer_of(self._onnx))
        self.model = model_identity(name, settings)
        self._threads = settings.threads or min(available_cpu_count(), MAX_THREADS)
        self._interactive = ThreadPoolExecutor(self._threads + 1, "embed")
        self._bulk = ThreadPoolExecutor(self._threads, "embed-bulk")
        self._sharing = ThreadPoolExecutor(1, "embed-shared")
        self._waiting: deque[tuple[str, Future[Vector]]] = deque()

    async def embed_query(self, text: str) -> Vector:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._interactive, self._embed_query, text)

    async def embed_documents(self, texts: Sequence[str]) -> list[Vector]:
        loop = asyncio.get_running_loop()
        if len(texts) == 1 and len(texts[0]) <= SHARING_CHARS:
            return [await self._embed_with_others(texts[0])]
        executor = self._interactive if len(texts) <= CHUNK_SIZE else self._bulk
        distinct = sorted(dict.fromkeys(texts), key=len)  # Like lengths need the least padding.
        chunks = (distinct[at : at + CHUNK_SIZE] for at in range(0, len(distinct), CHUNK_SIZE))
        vectors: dict[str, Vector] = {}

        # Handing over one chunk at a time lets batches take turns, and a cancelled one stop.
        async def work() -> None:
            for chunk in chunks:
                embedded = await loop.run_in_executor(executor, self._embed_documents, chunk)
                vectors.update(zip(chunk, embedded, strict=True))

        await asyncio.gather(*(work() for _ in range(self._threads)))
        return [vectors[text] for text in texts]

    async def check_limits(self) -> None:
        """It cuts texts and batches to size by itself."""

    async def aclose(self) -> None:
        for executor in (self._interactive, self._bulk, self._sharing):
            executor.shutdown(wait=False, cancel_futures=True)

    def _embed_with_others(self, text: str) -> Awaitable[Vector]:
        """It waits for nobody, and shares its run with those that came during the one before."""
        vector: Future[Vector] = Future()
        self._waiting.append((text, vector))
        self._sharing.submit(self._embed_waiting)
        return asyncio.wrap_future(vector)

    def _embed_waiting(self) -> None:
        taken = [self._waiting.popleft() for _ in range(min(len(self._waiting), CHUNK_SIZE))]
        if wanted := [it for it in taken if it[1].set_running_or_notify_cancel()]:
            texts, futures = zip(*wanted, strict=True)
            try:
                for future, vector in zip(futures, self._embed_documents(texts), strict=True):
                    future.set_result(vector)
            except Exception as error:
                for future in futures:
                    future.set_exception(error)

    def _embed_query(self, text: str) -> Vector:
        prefixed = self._settings.query_prefix + text
        [vector] = [self._int8.embed(prefixed)] if self._int8 else self._onnx.query_embed(prefixed)
        return _normalized(vector)

    def _embed_documents(self, texts: Sequence[str]) -> list[Vector]:
        prefixed = [self._settings.document_prefix + text for text in texts]
        return [_normalized(vector) for vector in self._onnx.passage_embed(prefixed)]


def _normalized(vector: np.ndarray[Any, Any]) -> Vector:
    """Not every model that fastembed lists normalises its own output."""
    unit: Vector = (vector / np.linalg.norm(vector)).tolist()
    return unit


def _load_with_weights(name: str, settings: EmbeddingSettings) -> TextEmbedding:
    """fastembed fetches only the files that it is told of, and asks the hub for any that it lacks.

    So it is told of those at hand, and the hub is asked for others only if the model won't load.
    """
    at_hand = _weight_files(name, settings, is_offline=True)
    try:
        return _load(name, settings, weights=at_hand)
    except Exception:
        if (weights := _weight_files(name, settings, is_offline=False)) in ([], at_hand):
            raise
        return _load(name, settings, weights=weights)


def _weight_files(name: str, settings: EmbeddingSettings, *, is_offline: bool) -> list[str]:
    folder = Path(name).expanduser()
    if not folder.is_dir():
        with suppress(OSError, ValueError):  # Not cached, or no such repository.
            folder = Path(
                snapshot_download(
                    name,
                    allow_patterns=WEIGHT_FILES,
                    cache_dir=settings.cache_dir,
                    local_files_only=is_offline,
                )
            )
    found = (file for pattern in WEIGHT_FILES for file in folder.glob(pattern))
    return sorted(file.relative_to(folder).as_posix() for file in found)


def _load(name: str, settings: EmbeddingSettings, weights: Sequence[str]) -> TextEmbedding:
    folder = Path(name).expanduser()
    onnx = TextEmbedding(
        _register(name, settings, weights),
        cache_dir=str(settings.cache_dir),
        specific_model_path=str(folder) if folder.is_dir() else None,
        threads=1,
        max_batch_tokens=TOKENS_PER_RUN,
    )
    limit = settings.max_tokens or (DEFAULT_MODEL_TOKENS if name == DEFAULT_MODEL else None)
    tokenizer = _tokenizer_of(onnx)
    if limit and tokenizer and tokenizer.truncation:
        tokenizer.enable_truncation(min(limit, tokenizer.truncation["max_length"]))
    return onnx


def _tokenizer_of(onnx: TextEmbedding) -> Any:
    return getattr(onnx.model, "tokenizer", None)


def _register(name: str, settings: EmbeddingSettings, weights: Sequence[str]) -> str:
    """The name by which fastembed knows a model, after describing it if need be."""
    known = {model["model"].lower() for model in TextEmbedding.list_supported_models()}
    if name.lower() in known:
        return name
    # The registry is global, and refuses a second entry.
    alias = f"{name}:{settings.pooling}:{len(weights)}"
    if alias.lower() not in known:
        TextEmbedding.add_custom_model(
            alias,
            pooling=PoolingType(settings.pooling.upper()),
            normalization=False,
            sources=ModelSource(hf=name),
            model_file=MODEL_FILE,
            additional_files=list(weights),
            dim=0,  # Informative only: the length is measured once the model is loaded.
        )
    return alias
