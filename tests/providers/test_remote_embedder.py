from contextlib import aclosing
from math import hypot

import pytest

from engram.domain.errors import ModelUnavailable, SetupError
from engram.providers.embedder_factory import open_embedder
from engram.providers.settings import EmbeddingSettings
from tests.support.model_server import Reply, embeds, embeds_up_to, fails, vector_for

pytestmark = pytest.mark.anyio


async def connected(model_server, **settings):
    embedder = await open_embedder(model_server.embedding_settings(**settings))
    model_server.script()
    return aclosing(embedder)


def batches(model_server):
    return [request.body["input"] for request in model_server.requests]


async def test_texts_go_in_batches_once_each_and_come_back_at_unit_length(model_server):
    async with await connected(model_server, batch_size=2) as embedder:
        vectors = await embedder.embed_documents(list("abac"))
    assert (embedder.model, embedder.dimensions) == ("embed", 8)
    assert batches(model_server) == [["a", "b"], ["c"]]
    assert "dimensions" not in model_server.requests[0].body
    for text, vector in zip("abac", vectors, strict=True):
        assert vector == pytest.approx([x / hypot(*vector_for(text)) for x in vector_for(text)])


async def test_vectors_are_matched_to_texts_by_index(model_server):
    shuffled = [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [3, 0]}]
    async with await connected(model_server, dimensions=2) as embedder:
        model_server.script(fails(503), Reply({"data": shuffled}))
        assert await embedder.embed_documents(["a", "b"]) == [[1, 0], [0, 1]]


async def test_requests_stay_within_openais_limits(model_server):
    async with await connected(model_server) as embedder:
        await embedder.embed_documents(["", *(f"{n}{'票' * 5000}" for n in range(50))])
    sizes = [[len(text.encode()) for text in batch] for batch in batches(model_server)]
    assert sum(map(len, sizes)) == 51
    assert all(min(batch) > 0 and max(batch) < 8192 and sum(batch) <= 300_000 for batch in sizes)


async def test_the_default_batch_suits_gemini(model_server):
    async with await connected(model_server) as embedder:
        model_server.script(*[embeds_up_to(texts=100)] * 3)
        assert len(await embedder.embed_documents(list(map(str, range(250))))) == 250


@pytest.mark.parametrize(
    ("texts", "named", "other"),
    [(["word " * 600], "MAX_TOKENS", "BATCH_SIZE"), (list("abc"), "BATCH_SIZE", "MAX_TOKENS")],
)
async def test_a_refusal_names_the_setting_that_may_help(model_server, texts, named, other):
    async with await connected(model_server, retries=0) as embedder:
        model_server.script(embeds_up_to(texts=2, tokens=512))
        with pytest.raises(ModelUnavailable, match=f"ENGRAM_EMBEDDING_{named}") as refused:
            await embedder.embed_documents(texts)
    assert other not in refused.value.message


@pytest.mark.parametrize(("status", "fault"), [(429, "rate limited"), (500, "HTTP 500")])
async def test_an_outage_is_not_taken_for_a_limit(model_server, status, fault):
    async with await connected(model_server, retries=0) as embedder:
        model_server.script(*[fails(status)] * 20)
        with pytest.raises(SetupError, match=fault):
            await embedder.check_limits()


async def test_prefixes_are_sent_and_make_another_model(model_server):
    async with await connected(model_server, query_prefix="q: ", document_prefix="d: ") as embedder:
        await embedder.embed_query("a")
        await embedder.embed_documents(["a"])
    assert batches(model_server) == [["q: a"], ["d: a"]]
    assert embedder.model == "embed prefix='d: '"


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (embeds(), "0 vectors for 1 texts"),
        (embeds([1, 2, 3]), "3 dimensions where 2"),
        (embeds([0, 0]), "zero"),
        (embeds([1, float("nan")]), "not finite"),
        (embeds("AAAA"), "OpenAI's format"),
    ],
)
async def test_unusable_vectors_are_refused(model_server, reply, fault):
    async with await connected(model_server, dimensions=2) as embedder:
        model_server.script(reply)
        with pytest.raises(ModelUnavailable, match=fault):
            await embedder.embed_query("a")


async def test_a_wrong_key_stops_the_start_with_advice(model_server):
    model_server.script(fails(401))
    with pytest.raises(SetupError, match="ENGRAM_EMBEDDING_API_KEY"):
        await open_embedder(model_server.embedding_settings())


async def test_a_server_is_not_silently_ignored(model_server):
    with pytest.raises(SetupError, match="ENGRAM_EMBEDDING_PROVIDER=openai"):
        await open_embedder(EmbeddingSettings(base_url=model_server.url))
