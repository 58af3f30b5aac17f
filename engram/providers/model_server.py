"""Requests to OpenAI or a compatible server: credentials, deadlines, retries and errors."""

import os
from asyncio import sleep, timeout
from collections.abc import Mapping
from typing import Any, TypeVar

import httpx2
import openai
from pydantic import BaseModel, ValidationError
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception,
    stop_after_attempt,
    wait_exponential_jitter,
)

from engram import metrics
from engram.domain.errors import ModelUnavailable, SetupError
from engram.providers.settings import ModelServerSettings

Reply = TypeVar("Reply", bound=BaseModel)

LONGEST_PAUSE = 20  # Seconds. Told to wait longer, it is kinder to fail and let the caller retry.
_backoff = wait_exponential_jitter(multiplier=0.25, max=LONGEST_PAUSE, jitter=0.25)
_OUT_OF_CREDIT = ("insufficient_quota", "credit_balance_exhausted")


class TokenLimitRenamed(ModelUnavailable):
    """The server wants `max_completion_tokens` in the place of `max_tokens`."""


class RequestRefused(ModelUnavailable):
    """A smaller request might succeed."""


class ModelServer:
    """A server that answers with a valid reply, or else `ModelUnavailable` is raised."""

    def __init__(
        self, settings: ModelServerSettings, *, role: str, retries_timeouts: bool = True
    ) -> None:
        self._retries_timeouts = retries_timeouts
        self._settings = settings
        self._role = role
        self._prefix = settings.model_config["env_prefix"]
        key = self._api_key()
        self._client = openai.AsyncOpenAI(
            api_key=key,
            base_url=str(settings.base_url) if settings.base_url else None,
            default_headers=_own_headers(key) if settings.base_url else None,
            timeout=settings.timeout,
            max_retries=0,
        )
        self.is_openai = self._client.base_url.host == "api.openai.com"

    async def post(self, path: str, body: Mapping[str, object], reply: type[Reply]) -> Reply:
        retrying = AsyncRetrying(
            retry=retry_if_exception(self._is_worth_retrying),
            stop=stop_after_attempt(self._settings.retries + 1),
            wait=_pause,
            sleep=sleep,
            reraise=True,
        )
        try:
            return reply.model_validate_json(await retrying(self._post_once, path, body))
        except (openai.APIError, TimeoutError, ValidationError) as error:
            if "max_tokens" in body and _refuses_max_tokens(error):
                raise TokenLimitRenamed(f"The {self._role} refused `max_tokens`.") from None
            metrics.MODEL_FAILURES.inc()
            # The cause is dropped because servers quote keys and input in their errors.
            kind = RequestRefused if _may_be_too_large(error) else ModelUnavailable
            raise kind(f"The {self._role} {self._explain(error)}") from None

    async def aclose(self) -> None:
        await self._client.close()

    async def _post_once(self, path: str, body: Mapping[str, object]) -> bytes:
        # The client's own time-out starts again with every byte of a trickling answer.
        async with timeout(self._settings.timeout):
            response = await self._client.post(path, body=body, cast_to=httpx2.Response)
        return response.content

    def _is_worth_retrying(self, error: BaseException) -> bool:
        if isinstance(error, TimeoutError | openai.APITimeoutError):
            return self._retries_timeouts
        return _is_transient(error)

    def _api_key(self) -> str:
        if self._settings.api_key:
            return self._settings.api_key.get_secret_value().strip()
        if self._settings.base_url:
            return "unused"  # Left empty, the client would hand this server the key for OpenAI.
        if key := os.environ.get("OPENAI_API_KEY"):
            return key
        raise SetupError(
            f"The {self._role} needs {self._prefix}API_KEY to use OpenAI, "
            f"or {self._prefix}BASE_URL to use a compatible server."
        )

    def _explain(self, error: Exception) -> str:
        match error:
            case TimeoutError() | openai.APITimeoutError():
                return f"did not answer within {self._settings.timeout:g} s."
            case openai.APIConnectionError():
                return f"could not be reached. Check its server and {self._prefix}BASE_URL."
            case openai.APIStatusError() if _is_out_of_credit(error):
                return "has used up its quota or credit. Check the account's billing."
            case openai.APIStatusError(status_code=401 | 403 as status):
                return f"refused the key (HTTP {status}). Check {self._prefix}API_KEY."
            case openai.APIStatusError(status_code=404):
                return (
                    f"was not found (HTTP 404). Check {self._prefix}MODEL and "
                    f"{self._prefix}BASE_URL, which usually ends in /v1."
                )
            case openai.APIStatusError(status_code=429):
                return "is rate limited (HTTP 429). Try again later."
            case openai.APIStatusError(status_code=status) if status < 500:
                return (
                    f"refused the request (HTTP {status}). The text may be too long for it, "
                    f"or it may not support one of the {self._prefix}* settings."
                )
            case openai.APIStatusError(status_code=status):
                return f"failed (HTTP {status}). Try again later."
        return f"did not answer in OpenAI's format. Check {self._prefix}BASE_URL."


def _own_headers(key: str) -> dict[str, Any]:
    """The client adds headers from OPENAI_* variables, which are not meant for another server."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    names = {
        "OpenAI-Organization",
        "OpenAI-Project",
        *(n.partition(":")[0].strip() for n in custom),
    }
    left_out = {name: openai.omit for name in names if name.lower() not in ("", "authorization")}
    return {**left_out, "Authorization": f"Bearer {key}"}


def _is_out_of_credit(error: openai.APIStatusError) -> bool:
    return error.code in _OUT_OF_CREDIT or error.type in _OUT_OF_CREDIT


def _refuses_max_tokens(error: Exception) -> bool:
    return isinstance(error, openai.BadRequestError) and (
        "max_completion_tokens" in error.message
        or (error.param, error.code) == ("max_tokens", "unsupported_parameter")
    )


def _is_transient(error: BaseException) -> bool:
    if not isinstance(error, openai.APIStatusError):
        return isinstance(error, openai.APIConnectionError)
    if _is_out_of_credit(error) or _retry_after(error) > LONGEST_PAUSE:
        return False
    return error.status_code in (408, 409, 429) or error.status_code >= 500


def _may_be_too_large(error: Exception) -> bool:
    """llama.cpp answers 500 to a text that is too long."""
    return isinstance(error, openai.APIStatusError) and error.status_code in (400, 413, 422, 500)


def _pause(state: RetryCallState) -> float:
    return max(_backoff(state), _retry_after(state.outcome.exception() if state.outcome else None))


def _retry_after(error: BaseException | None) -> float:
    """The seconds that a server asked to be left alone for, if it gave a number."""
    if not isinstance(error, openai.APIStatusError):
        return 0
    try:
        return float(error.response.headers.get("retry-after", 0))
    except ValueError:
        return 0
