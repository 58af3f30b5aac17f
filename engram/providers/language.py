"""A chat model that answers in a given shape. Its answers are untrusted until validated."""

import json
from typing import TypeVar

from pydantic import BaseModel, Field, ValidationError

from engram import metrics
from engram.domain.errors import ModelUnavailable
from engram.providers.settings import LanguageSettings

__all__ = ["LanguageModel", "LanguageSettings", "open_language_model"]

Answer = TypeVar("Answer", bound=BaseModel)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class LanguageModel:
    """Speaks Chat Completions, which compatible servers support best."""

    def __init__(self, model: str, settings: LanguageSettings) -> None:
        # Importing openai takes about a second, which a server without a model should not pay.
        from engram.providers.model_server import ModelServer

        self.model = model
        self._settings = settings
        self._server = ModelServer(settings, role="language model")

    async def ask(self, instructions: str, material: str, shape: type[Answer]) -> Answer:
        """Have the model apply `instructions` to `material`.

        An outage, a refusal, or an answer that is cut short or of another shape raises
        `ModelUnavailable`, with a message that quotes neither the material nor the answer.
        """
        request = self._request(instructions, material, shape)
        choice = (await self._server.post("/chat/completions", request, _Completion)).choices[0]
        with metrics.MODEL_FAILURES.count_exceptions(ModelUnavailable):
            return _parse(_content_of(choice), shape)

    async def aclose(self) -> None:
        await self._server.aclose()

    def _request(
        self, instructions: str, material: str, shape: type[BaseModel]
    ) -> dict[str, object]:
        settings = self._settings
        schema = shape.model_json_schema()
        # Some servers ignore `response_format`, so the prompt carries the schema too.
        system = f"{instructions}\n\nAnswer with one JSON object that fits:\n{json.dumps(schema)}"
        formats = {
            "json_schema": {
                "type": "json_schema",
                "json_schema": {"name": shape.__name__, "schema": schema},
            },
            "json_object": {"type": "json_object"},
        }
        # OpenAI's reasoning models refuse the older name, and Ollama knows no other.
        token_limit = "max_tokens" if settings.base_url else "max_completion_tokens"
        request = {
            "model": self.model,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": material},
            ],
            "response_format": formats.get(settings.response_format),
            "temperature": settings.temperature,
            token_limit: settings.max_output_tokens,
        }
        return {name: value for name, value in request.items() if value is not None}


def open_language_model(settings: LanguageSettings) -> LanguageModel | None:
    """The configured model, if there is one. Nothing is sent until it is asked something."""
    return LanguageModel(settings.model, settings) if settings.model else None


def _content_of(choice: _Choice) -> str:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise ModelUnavailable("The language model refused to answer.")
    if choice.finish_reason == "length":
        raise ModelUnavailable(
            "The language model's answer was cut short. "
            "Send less text at once, or raise ENGRAM_LLM_MAX_OUTPUT_TOKENS."
        )
    return choice.message.content or ""


def _parse(content: str, shape: type[Answer]) -> Answer:
    """Read the JSON object in an answer, leaving any reasoning, code fence or chatter around it."""
    if content.lstrip().startswith("<think>"):
        content = content.partition("</think>")[2]
    try:
        return shape.model_validate_json(content[content.find("{") : content.rfind("}") + 1])
    except ValidationError as error:
        broken = error.errors()[0]["type"] == "json_invalid"
        fault = "was not valid JSON" if broken else "did not have the shape that was asked for"
        raise ModelUnavailable(f"The language model's answer {fault}.") from None
