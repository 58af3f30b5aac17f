import asyncio
import shutil
import subprocess
import sys
from contextlib import aclosing

import numpy as np
import onnxruntime
import pytest

from engram.domain.errors import SetupError
from engram.providers.embedder_factory import open_embedder
from engram.providers.settings import EmbeddingSettings

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
def minilm():
    embedder = asyncio.run(open_embedder(EmbeddingSettings()))
    yield embedder
    asyncio.run(embedder.aclose())


async def test_meaning_is_matched_without_a_shared_word(minilm):
    documents = await minilm.embed_documents(["Lunch is at noon", "We bill through Stripe"])
    lunch, billing = np.dot(documents, await minilm.embed_query("Which payment provider?"))
    assert billing > lunch + 0.2
    assert (minilm.model, minilm.dimensions) == ("Xenova/all-MiniLM-L6-v2", 384)
    assert not minilm.profile.multilingual
    assert np.linalg.norm(documents, axis=1) == pytest.approx(1, abs=1e-5)


async def test_a_batch_gives_each_text_the_vector_that_it_has_alone(minilm):
    texts = ["", "发票", *(f"note {n % 19} " * (1 + n % 3) for n in range(24)), "发票"]
    alone = [(await minilm.embed_documents([text]))[0] for text in texts]
    assert np.allclose(await minilm.embed_documents(texts), alone, atol=1e-5)
    assert await minilm.embed_documents([]) == []


async def test_single_writes_that_share_a_run_each_get_their_own_vector(minilm):
    texts = [f"Note {n} " * (1 + n % 4) for n in range(40)]
    writes = [asyncio.create_task(minilm.embed_documents([text])) for text in texts]
    await asyncio.sleep(0)
    writes.pop(30).cancel()
    del texts[30]
    shared = [vector for [vector] in await asyncio.gather(*writes)]
    assert np.allclose(shared, await minilm.embed_documents(texts), atol=1e-5)


async def test_a_question_is_embedded_by_the_int8_file_into_the_same_space(minilm):
    [exact] = await minilm.embed_documents(["Who is on call this week?"])
    assert 0.97 < np.dot(exact, await minilm.embed_query("Who is on call this week?")) < 0.9999


async def test_a_cache_without_the_int8_file_works_with_no_network(minilm, tmp_path, monkeypatch):
    [cached] = EmbeddingSettings().cache_dir.glob("models--Xenova--all-MiniLM-L6-v2")
    lacking = shutil.ignore_patterns("model_quantized.onnx", "blobs")
    shutil.copytree(cached, tmp_path / cached.name, ignore=lacking)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    async with aclosing(await open_embedder(EmbeddingSettings(cache_dir=tmp_path))) as embedder:
        [exact] = await minilm.embed_documents(["hello"])
        assert await embedder.embed_query("hello") == pytest.approx(exact, abs=1e-6)


async def test_only_the_start_of_a_long_text_is_embedded(minilm):
    long = "word " * 260
    assert await minilm.embed_query(long + "cat") == await minilm.embed_query(long + "tax")


async def test_questions_and_single_writes_overtake_a_bulk_import(minilm):
    bulk = asyncio.create_task(minilm.embed_documents([f"Memory {n}" for n in range(20_000)]))
    await minilm.embed_query("Who is on call?")
    await minilm.embed_documents(["Ana is on call"])
    assert bulk.cancel()


async def test_a_folder_can_hold_the_model(minilm, tmp_path):
    cached = EmbeddingSettings().cache_dir.glob("*Xenova--all-MiniLM-L6-v2/snapshots/*")
    settings = EmbeddingSettings(model=str(next(cached)), cache_dir=tmp_path)
    async with aclosing(await open_embedder(settings)) as embedder:
        assert await embedder.embed_documents(["hi"]) == await minilm.embed_documents(["hi"])


async def test_a_model_may_keep_its_weights_in_a_second_file(minilm, tmp_path, monkeypatch):
    """In the hub's cache, where each file is a link into another folder, and with no network."""
    cached = next(EmbeddingSettings().cache_dir.glob("*Xenova--all-MiniLM-L6-v2/snapshots/*"))
    repository = tmp_path / "models--acme--large"
    snapshot = repository / "snapshots" / cached.name
    shutil.copytree(cached, snapshot, ignore=shutil.ignore_patterns("*.onnx"))
    shutil.copytree(cached.parents[1] / "refs", repository / "refs")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(tmp_path / "model.onnx")
    options.add_session_config_entry(
        "session.optimized_model_external_initializers_file_name", "model.onnx_data"
    )
    onnxruntime.InferenceSession(cached / "onnx" / "model.onnx", options)
    for name in ("model.onnx", "model.onnx_data"):
        (shard := tmp_path / "blobs" / name).mkdir(parents=True)
        (snapshot / "onnx" / name).symlink_to((tmp_path / name).rename(shard / "blob"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)

    settings = EmbeddingSettings(model="acme/large", cache_dir=tmp_path)
    async with aclosing(await open_embedder(settings)) as embedder:
        [vector] = await embedder.embed_documents(["hi"])

    assert [vector] == [pytest.approx(it, abs=1e-5) for it in await minilm.embed_documents(["hi"])]
    assert embedder.profile == minilm.profile


async def test_a_folder_without_a_model_gets_advice(tmp_path):
    with pytest.raises(SetupError, match=r"folder that holds onnx/model\.onnx"):
        await open_embedder(EmbeddingSettings(model=str(tmp_path)))


async def test_dimensions_that_the_model_lacks_are_refused():
    with pytest.raises(SetupError, match="384 dimensions, not 128"):
        await open_embedder(EmbeddingSettings(dimensions=128))


WARM_START = """
import asyncio, sys
from engram.providers import embedder_factory, language, settings

network = []
events = ("socket.getaddrinfo", "socket.sendto")
sys.addaudithook(lambda event, _: event in events and network.append(event))
asyncio.run(embedder_factory.open_embedder(settings.EmbeddingSettings()))
print(network, "openai" in sys.modules)
"""


def test_a_warm_start_needs_neither_the_network_nor_openai(minilm):
    assert subprocess.check_output([sys.executable, "-c", WARM_START], text=True) == "[] False\n"
