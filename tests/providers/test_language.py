import json
import traceback
from contextlib import aclosing

import pytest
from pydantic import BaseModel

from engram.domain.errors import ModelUnavailable, SetupError
from engram.domain.learning import steps
from engram.domain.learning.steps import Step
from engram.maintenance import language_check
from engram.providers.embedder_factory import open_embedder
from engram.providers.language import LanguageSettings, open_language_model
from tests.support.model_server import SILENCE, Reply, fails, says

pytestmark = pytest.mark.anyio

MATERIAL = "We met in Oslo."
OSLO = '{"name": "Oslo"}'


class City(BaseModel):
    name: str


async def ask(settings):
    async with aclosing(open_language_model(settings)) as model:
        return await model.ask(Step("Name the city.", City), MATERIAL)


@pytest.fixture
def pauses(monkeypatch):
    """The seconds waited between attempts, which take no time."""
    waited = []

    async def sleep(seconds):
        waited.append(seconds)

    monkeypatch.setattr("engram.providers.model_server.sleep", sleep)
    return waited


def test_an_openai_key_alone_configures_nothing(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-program")
    monkeypatch.setenv("ENGRAM_LLM_MODEL", "")
    assert open_language_model(LanguageSettings()) is None


def test_a_model_with_no_key_and_no_server_gets_advice(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with pytest.raises(SetupError, match="ENGRAM_LLM_API_KEY"):
        open_language_model(LanguageSettings(model="chat", base_url=None, api_key=None))


async def test_the_key_for_openai_is_not_sent_to_another_server(model_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "only-for-openai")
    model_server.script(says(OSLO))
    await ask(model_server.language_settings())
    assert "only-for-openai" not in str(model_server.requests)


async def test_options_are_sent_only_when_configured(model_server):
    model_server.script(says(OSLO), says(OSLO))
    await ask(model_server.language_settings(response_format="text"))
    await ask(model_server.language_settings(temperature=0, max_output_tokens=9, api_key="k"))
    plain, tuned = model_server.requests
    assert plain.body.keys() == {"model", "messages"}
    assert (tuned.body["temperature"], tuned.body["max_tokens"]) == (0, 9)
    assert tuned.body["response_format"]["json_schema"]["schema"]["required"] == ["name"]
    assert tuned.headers["authorization"] == "Bearer k"


@pytest.mark.parametrize(
    "content",
    [
        OSLO,
        f"```json\n{OSLO}\n```",
        f"Sure! {OSLO} Anything else?",
        f"<think>{{?}}</think>{OSLO}",
        f'Is it {{"name": "Rome"}}? No.</think>{OSLO}',
        f"A set is {{ </think>\n{OSLO}",
        '{"why": "</think>", "name": "Oslo"}',
    ],
)
async def test_json_is_found_inside_an_answer(model_server, content):
    model_server.script(says(content))
    assert await ask(model_server.language_settings()) == City(name="Oslo")


async def test_passing_faults_are_retried_and_retry_after_is_honoured(model_server, pauses):
    model_server.script(fails(429, retry_after=7), fails(500), says(OSLO))
    assert await ask(model_server.language_settings()) == City(name="Oslo")
    assert pauses[0] == 7
    assert 0 < pauses[1] < 7


@pytest.mark.parametrize(
    ("reply", "advice", "attempts"),
    [
        (fails(500), "HTTP 500", 3),
        (fails(429, retry_after="in a while"), "rate limited", 3),
        (fails(429, retry_after=3600), "rate limited", 1),
        (fails(429, code="insufficient_quota"), "quota", 1),
        (fails(429, code="credit_balance_exhausted"), "credit", 1),
        (says(f"{OSLO} No.</think>Sorry."), "not valid JSON", 1),
        (fails(401, message="Bad key Oslo"), "ENGRAM_LLM_API_KEY", 1),
        (fails(404), "ENGRAM_LLM_MODEL", 1),
        (fails(400, message="Can't read Oslo"), "HTTP 400", 1),
        (Reply(b"<html>Oslo</html>"), "OpenAI's format", 1),
        (Reply({"choices": []}), "OpenAI's format", 1),
        (says('{"name": ["Oslo'), "not valid JSON", 1),
        (says(None), "not valid JSON", 1),
        (says({"town": "Oslo"}), "shape", 1),
        (says(OSLO, finish_reason="length"), "cut short", 1),
        (says(None, refusal="Not Oslo."), "refused", 1),
    ],
)
async def test_a_failure_is_explained_without_quoting_anything(
    model_server, pauses, reply, advice, attempts
):
    model_server.script(*[reply] * 4)
    with pytest.raises(ModelUnavailable, match=advice) as failure:
        await ask(model_server.language_settings())
    assert len(model_server.requests) == attempts
    assert "Oslo" not in "".join(traceback.format_exception(failure.value))


async def test_a_silent_server_is_given_up_on(model_server, pauses):
    model_server.script(SILENCE, SILENCE)
    with pytest.raises(ModelUnavailable, match=r"within 0\.1 s"):
        await ask(model_server.language_settings(timeout=0.1, retries=1))
    assert len(pauses) == 1


EVERY_STEP = [step for step in vars(steps).values() if isinstance(step, Step)]


@pytest.mark.parametrize("step", EVERY_STEP, ids=lambda step: step.shape.__name__)
async def test_each_step_suits_the_strictest_servers_and_takes_no_empty_answer(model_server, step):
    """Anthropic wants `strict`, with all that OpenAI asks of it. Gemini refuses `maxItems`."""

    def check(part):
        assert part.keys().isdisjoint({"maxItems", "default"})
        if part.get("type") == "object":
            assert part["required"] == list(part["properties"])
            assert part["additionalProperties"] is False
        return part

    model_server.script(*(says(answer) for _, answer in step.examples), says({}))
    async with aclosing(open_language_model(model_server.language_settings())) as model:
        for material, answer in step.examples:
            assert (await model.ask(step, material)).model_dump(mode="json") == answer
        with pytest.raises(ModelUnavailable, match="shape"):
            await model.ask(step, MATERIAL)
    asked = model_server.requests[0].body["response_format"]["json_schema"]
    assert json.loads(json.dumps(asked), object_hook=check)["strict"] is True


async def test_a_server_that_refuses_max_tokens_gets_the_newer_name_from_then_on(model_server):
    def azure(request):
        advice = "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
        return fails(400, message=advice) if "max_tokens" in request.body else says(OSLO)

    model_server.script(*[azure] * 4)
    settings = model_server.language_settings(max_output_tokens=9)
    async with aclosing(open_language_model(settings)) as model:
        for _ in range(2):
            assert await model.ask(Step("Name the city.", City), MATERIAL) == City(name="Oslo")
    assert [it.body.get("max_completion_tokens") for it in model_server.requests] == [None, 9, 9]


async def test_headers_for_openai_reach_no_other_server(model_server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "private-1")
    monkeypatch.setenv("OPENAI_PROJECT_ID", "private-2")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gate: private-3\nauthorization: private-4\n")
    model_server.script(says(OSLO))
    await ask(model_server.language_settings(api_key="k"))
    await (await open_embedder(model_server.embedding_settings(api_key="k"))).aclose()
    assert {it.path for it in model_server.requests} == {"/v1/chat/completions", "/v1/embeddings"}
    assert {it.headers["authorization"] for it in model_server.requests} == {"Bearer k"}
    assert "private-" not in str(model_server.requests)


async def test_the_doctor_asks_as_learning_does_and_notices_a_request_that_is_cut(model_server):
    def reads(tokens):
        return Reply(says({"facts": []}).body | {"usage": {"prompt_tokens": tokens}})

    model_server.script(reads(6000), reads(2048))
    settings = model_server.language_settings(context_tokens=32_000)
    async with aclosing(open_language_model(settings)) as model:
        assert "missed the fact" in await language_check.run(model)
        with pytest.raises(SetupError, match="ENGRAM_LLM_CONTEXT_TOKENS"):
            await language_check.run(model)
    body = model_server.requests[0].body
    assert body["response_format"]["json_schema"]["name"] == "Statements"
    assert len(body["messages"][-1]["content"]) > 20_000
