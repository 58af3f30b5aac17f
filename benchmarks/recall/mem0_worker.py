"""Runs mem0 as a library, in its own environment. Each line of input is a call, as JSON.

mem0 gets Engram's default embedding model and `infer=False`, so it calls no language model.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from unittest.mock import patch

import numpy as np
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from mem0 import Memory
from pydantic_core import to_json


class Worker:
    def open(self, model: str, dimensions: int, store: dict) -> None:
        TextEmbedding.add_custom_model(
            model, PoolingType.MEAN, True, ModelSource(hf=model), dim=dimensions
        )
        store["config"]["embedding_model_dims"] = dimensions
        self._memory = Memory.from_config(
            {
                "embedder": {"provider": "fastembed", "config": {"model": model}},
                "vector_store": store,
                "llm": {"provider": "openai", "config": {"api_key": "never used"}},
                "history_db_path": ":memory:",
            }
        )

    def has_keywords(self) -> bool:
        """The embedded store does without them if it can't download its BM25 model."""
        return self._memory.vector_store.keyword_search("word") is not None

    def add(self, user: str, texts: dict[str, str], vectors_file: str) -> None:
        """The vectors come from the benchmark's cache, which only makes loading quicker."""
        vectors = dict(zip(texts.values(), np.load(vectors_file), strict=True))
        with patch.object(
            self._memory.embedding_model, "embed", lambda text, _: vectors[text].tolist()
        ):
            for key, text in texts.items():
                self._memory.add(text, user_id=user, metadata={"key": key}, infer=False)

    def add_in_bulk(self, user: str, texts: dict[str, str], vectors_file: str) -> None:
        """The rows that `add` makes, copied into pgvector. mem0 then builds its indexes anew."""
        store = self._memory.vector_store
        store.create_col()
        table = store.collection_name
        with store._get_cursor(commit=True) as cursor:
            cursor.execute(f"DROP INDEX {table}_hnsw_idx, {table}_text_lemmatized_idx")
            with cursor.copy(f"COPY {table} (id, vector, payload) FROM STDIN") as copy:

                def insert(vectors: list, payloads: list, ids: list) -> None:
                    copy.write_row((ids[0], to_json(vectors[0]).decode(), json.dumps(payloads[0])))

                with patch.object(store, "insert", insert):
                    self.add(user, texts, vectors_file)
        store.create_col()
        with store._get_cursor(commit=True) as cursor:
            cursor.execute("ANALYZE")

    def search(self, user: str, query: str) -> list[str]:
        found = self._memory.search(query, filters={"user_id": user}, top_k=10)
        return [hit["metadata"]["key"] for hit in found["results"]]

    def seconds(self, user: str, queries: list[str], threads: int) -> float:
        """With no threads, the searches run on this one."""
        with ThreadPoolExecutor(threads or 1) as pool:
            start = time.perf_counter()
            list((pool.map if threads else map)(partial(self.search, user), queries))
            return time.perf_counter() - start


if __name__ == "__main__":
    worker = Worker()
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        method, arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(**arguments)), file=answers, flush=True)
