"""A chat model that answers in a given shape. Its answers are untrusted until validated."""

from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from engram import metrics
from engram.domain.errors import ModelUnavailable
from engram.domain.learning.steps import Step
from engram.providers.settings import LanguageSettings

__all__ = ["LanguageModel", "LanguageSettings", "open_language_model"]

A = TypeVar("A", bound=BaseModel)

_END_OF_REASONING = "</think>"


class UnusableAnswer(ModelUnavailable):
    """The server works, but this answer is a refusal, or not of the shape that was asked for."""


class AnswerCutShort(UnusableAnswer):
    """One for less material may be whole."""


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0)
    completion_tokens: int | None = Field(default=None, ge=0)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class LanguageModel:
    """Speaks Chat Completions, which compatible servers support best."""

    def __init__(self, model: str, settings: LanguageSettings) -> None:
        # Importing openai takes about a second, which a server without a model should not pay.
        from engram.providers.model_server import ModelServer

        self.model = model
        self._settings = settings
        self._server = ModelServer(settings, role="language model")
        is_openai = self._server.is_openai
        self.context_tokens = settings.context_tokens or (32_768 if is_openai else 4_096)
        self.concurrency = settings.concurrency or (8 if is_openai else 1)
        # OpenAI's reasoning models refuse the older name, and Ollama knows no other.
        self._token_limit = "max_tokens" if settings.base_url else "max_completion_tokens"

    async def ask(self, step: Step[A], material: str) -> A:
        """Have the model apply a step to `material`.

        An outage raises `ModelUnavailable`, and a bad answer `UnusableAnswer`, with a message that
        quotes neither the material nor the answer.
        """
        answer, _ = await self.ask_and_count(step, material)
        return answer

    async def ask_and_count(self, step: Step[A], material: str) -> tuple[A, int | None]:
        """The answer, and how many tokens the server says that it read."""
        completion = await self._complete(step, material)
        usage = completion.usage or _Usage()
        metrics.LANGUAGE_TOKENS.labels("prompt").inc(usage.prompt_tokens or 0)
        metrics.LANGUAGE_TOKENS.labels("answer").inc(usage.completion_tokens or 0)
        with metrics.MODEL_FAILURES.count_exceptions(UnusableAnswer):
            answer = _parse(_content_of(completion.choices[0]), step.shape)
        metrics.LANGUAGE_ANSWERS.inc()
        return answer, usage.prompt_tokens

    async def aclose(self) -> None:
        await self._server.aclose()

    async def _complete(self, step: Step[BaseModel], material: str) -> _Completion:
        from engram.providers.model_server import TokenLimitRenamed

        with suppress(TokenLimitRenamed):
            return await self._post(step, material)
        self._token_limit = "max_completion_tokens"  # Azure's reasoning models ask for it.
        return await self._post(step, material)

    async def _post(self, step: Step[BaseModel], material: str) -> _Completion:
        settings, shape = self._settings, step.shape
        schema = {"name": shape.__name__, "strict": True, "schema": _schema_of(shape)}
        formats = {
            "json_schema": {"type": "json_schema", "json_schema": schema},
            "json_object": {"type": "json_object"},
        }
        request = {
            "model": self.model,
            "messages": [{"role": role, "content": text} for role, text in step.messages(material)],
            "response_format": formats.get(settings.response_format),
            "temperature": settings.temperature,
            self._token_limit: settings.max_output_tokens,
        }
        body = {name: value for name, value in request.items() if value is not None}
        return await self._server.post("/chat/completions", body, _Completion)


def open_language_model(settings: LanguageSettings) -> LanguageModel | None:
    """The configured model, if there is one. Nothing is sent until it is asked something."""
    return LanguageModel(settings.model, settings) if settings.model else None


@cache
def _schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    """As strict mode wants it: every field is required, and no other is allowed."""
    schema = shape.model_json_schema()
    for part in (schema, *schema.get("$defs", {}).values()):
        part.pop("description", None)
        if fields := part.get("properties"):
            part |= {"required": list(fields), "additionalProperties": False}
            for field in fields.values():
                field.pop("default", None)
    return schema


def _content_of(choice: _Choice) -> str:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise UnusableAnswer("The language model refused to answer.")
    if choice.finish_reason == "length":
        raise AnswerCutShort(
            "The language model's answer was cut short. Raise ENGRAM_LLM_MAX_OUTPUT_TOKENS, or "
            "see that its server has the context of ENGRAM_LLM_CONTEXT_TOKENS."
        )
    return choice.message.content or ""


def _parse(content: str, shape: type[A]) -> A:
    """Read the JSON object in an answer, leaving any reasoning, code fence or chatter around it."""
    if _END_OF_REASONING in _braced(content):
        with suppress(ValidationError):  # The answer itself may speak of the tag.
            return shape.model_validate_json(_braced(content))
    # Some servers put the opening tag in the prompt, so that the answer has only the closing one.
    if _END_OF_REASONING in content or content.lstrip().startswith("<think>"):
        content = content.partition(_END_OF_REASONING)[2]
    try:
        return shape.model_validate_json(_braced(content))
    except ValidationError as error:
        broken = error.errors()[0]["type"] == "json_invalid"
        fault = "was not valid JSON" if broken else "did not have the shape that was asked for"
        raise UnusableAnswer(f"The language model's answer {fault}.") from None


def _braced(text: str) -> str:
    return text[text.find("{") : text.rfind("}") + 1]
