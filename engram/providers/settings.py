"""Which models to use, and how to reach them."""

from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path
from pydantic import Field, HttpUrl, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class ModelServerSettings(BaseSettings):
    """How to reach OpenAI or a compatible server."""

    model_config = SettingsConfigDict(env_ignore_empty=True, hide_input_in_errors=True)

    base_url: HttpUrl | None = Field(
        default=None,
        description="The address of an OpenAI-compatible server, such as "
        "`http://localhost:11434/v1`. Unset, it is `OPENAI_BASE_URL`, or else OpenAI.",
    )
    api_key: SecretStr | None = Field(
        default=None,
        description="The server's key. `OPENAI_API_KEY` stands in only when the base URL is unset.",
    )
    timeout: float = Field(default=20, gt=0, description="Seconds allowed for each request.")
    retries: int = Field(
        default=2,
        ge=0,
        description="Further attempts after a rate limit or a server error. A language model is "
        "also tried again after a time-out.",
    )


class EmbeddingSettings(ModelServerSettings):
    """The model that turns text into vectors."""

    model_config = SettingsConfigDict(env_prefix="ENGRAM_EMBEDDING_")

    provider: Literal["local", "openai"] = Field(
        default="local",
        description="`local` runs an ONNX model in the process. "
        "`openai` calls OpenAI or a compatible server.",
    )
    model: str | None = Field(
        default=None,
        description="For `local`: a model that fastembed supports, or a Hugging Face repository or "
        "folder with `onnx/model.onnx` (default `Xenova/all-MiniLM-L6-v2`). "
        "For `openai`: the server's name for it (default `text-embedding-3-small`).",
    )
    dimensions: int | None = Field(
        default=None,
        ge=1,
        le=4096,
        description="The vector length to ask a server for, if its model offers a choice.",
    )
    query_timeout: float = Field(
        default=3,
        gt=0,
        description="Seconds that a recall or a context waits for a server, retries included. "
        "It then searches by keyword alone.",
    )
    batch_size: int = Field(
        default=100, ge=1, le=2048, description="The most texts in one request to a server."
    )
    max_tokens: int | None = Field(
        default=None,
        ge=8,
        description="How much of a long text is embedded. The default is 256 for the default local "
        "model, another local model's own limit, and 8,191 for a server, where a token is counted "
        "as one byte.",
    )
    query_prefix: str = Field(
        default="", description="Text put before each question. E5 models expect `query: `."
    )
    document_prefix: str = Field(
        default="", description="Text put before each memory. E5 models expect `passage: `."
    )
    multilingual: bool | None = Field(
        default=None,
        description="Whether the model reads other languages than English. If not, texts in those "
        "are matched by their words. Unset, every model but the default is taken to.",
    )
    pooling: Literal["mean", "cls"] = Field(
        default="mean", description="The pooling of a local model that fastembed does not list."
    )
    threads: int | None = Field(
        default=None,
        ge=1,
        description="Cores that a local model uses for a batch. The default is all, up to 8.",
    )
    cache_dir: Path = Field(
        default_factory=lambda: user_cache_path("engram") / "models",
        description="Where local models are kept. The default is in the user's cache folder.",
    )


class LanguageSettings(ModelServerSettings):
    """The optional model that learns from conversations."""

    model_config = SettingsConfigDict(env_prefix="ENGRAM_LLM_")

    model: str | None = Field(
        default=None,
        description="The server's name for a chat model. Unset, no language model is called.",
    )
    timeout: float = Field(default=60, gt=0, description="Seconds allowed for each request.")
    temperature: float | None = Field(
        default=None, ge=0, le=2, description="The sampling temperature. Unset, the server chooses."
    )
    max_output_tokens: int | None = Field(
        default=None, ge=1, description="The longest answer to ask for. Unset, the server chooses."
    )
    context_tokens: int | None = Field(
        default=None,
        ge=2_048,
        description="How many tokens the server gives a request and its answer together. A longer "
        "conversation is read in pieces. The default is 32,768 for OpenAI, and otherwise 4,096, "
        "which is Ollama's.",
    )
    concurrency: int | None = Field(
        default=None,
        ge=1,
        description="How many requests one call that learns may have under way. The default is 8 "
        "for OpenAI, and otherwise 1.",
    )
    judge_updates: bool = Field(
        default=False,
        description="Have the model judge, in the background, whether a newer memory outdates a "
        "similar older one. Learning then also trusts its verdicts. Measure the model first.",
    )
    response_format: Literal["json_schema", "json_object", "text"] = Field(
        default="json_schema",
        description="How to ask for JSON. Choose `json_object` or `text` for a server that refuses "
        "schemas. Answers are validated in every case.",
    )
