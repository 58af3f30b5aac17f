"""Validated scalars, and the bases of every input and record."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    create_model,
)
from pydantic.alias_generators import to_camel

from engram.domain import limits
from engram.domain.errors import InvalidInput, UserError

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_TOO_LARGE = f"must be at most {limits.JSON_BYTES} bytes of JSON"

_CANONICAL = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, sort_keys=True, separators=(",", ":")
)


def normalise(text: str) -> str:
    """The form in which texts are compared: case, spacing and Unicode composition don't count."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def canonical_json(value: Any) -> str:
    """One spelling for one value. Audit hashes depend on it, so it can never change."""
    return _CANONICAL.encode(value)


def _storable(value: Any) -> Any:
    # A longer text is refused anyway, and need not be read first.
    if isinstance(value, str) and _UNSTORABLE.search(value, 0, limits.JSON_BYTES):
        raise ValueError("must not contain NUL or a lone surrogate")
    return value


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("must lie in the years 1 to 9999") from None


def leaves(value: Any, depth: int = 0) -> Iterator[Any]:
    if depth > limits.JSON_DEPTH:
        raise ValueError(f"must not nest deeper than {limits.JSON_DEPTH} levels")
    if isinstance(value, dict | list):
        for child in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from leaves(child, depth + 1)
    else:
        yield value


def _bounded_json(value: Any) -> Any:
    for count, leaf in enumerate(leaves(value)):
        if count > limits.JSON_BYTES:  # Each takes a byte, and a look at all could take seconds.
            raise ValueError(_TOO_LARGE)
        _storable(leaf)
    try:
        size = len(canonical_json(value).encode())
    except (TypeError, ValueError):
        raise ValueError("must hold only JSON values, with finite numbers") from None
    if size > limits.JSON_BYTES:
        raise ValueError(_TOO_LARGE)
    return value


_STORABLE = BeforeValidator(_storable)
_NOT_BLANK = AfterValidator(_not_blank)
_ONE_LINE = AfterValidator(_one_line)

Text = Annotated[str, StringConstraints(max_length=limits.CONTENT_CHARS), _STORABLE]
Content = Annotated[Text, _NOT_BLANK]
Line = Annotated[Content, _ONE_LINE]
Title = Annotated[str, StringConstraints(max_length=limits.TITLE_CHARS), _STORABLE, _NOT_BLANK]
Reason = Annotated[str, StringConstraints(max_length=limits.REASON_CHARS), _STORABLE]
Id = Annotated[str, StringConstraints(max_length=limits.NAME_CHARS), _STORABLE, _NOT_BLANK]
Name = Annotated[Id, _ONE_LINE]
Label = Annotated[Id, AfterValidator(normalise)]
Moment = Annotated[datetime, AfterValidator(_in_utc)]
Json = Annotated[Any, AfterValidator(_bounded_json)]
JsonObject = Annotated[dict[str, Any], AfterValidator(_bounded_json)]
Confidence = Annotated[float, Field(ge=0, le=100, allow_inf_nan=False)]
Version = Annotated[int, Field(ge=1)]
Enforcement = Annotated[int, Field(ge=1, le=100)]


class Record(BaseModel):
    """An immutable value. Outside Python its fields are spelled in camelCase."""

    model_config = ConfigDict(
        frozen=True, alias_generator=to_camel, validate_by_name=True, defer_build=True
    )

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Input(Record):
    """A value that comes from a caller."""

    model_config = ConfigDict(extra="forbid")

    @classmethod
    def parse(cls, data: object) -> Self:
        """Validate, and name the first field that is wrong."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise _as_user_error(error) from None

    def given(self) -> dict[str, Any]:
        """The fields that the caller named, nulls included."""
        return {name: getattr(self, name) for name in self.model_fields_set}


def parser_for(name: str, annotation: Any) -> Callable[[object], Any]:
    """Validates one argument. The fields of an `Input` are named without the argument's name."""
    if isinstance(annotation, type) and issubclass(annotation, Input):
        return annotation.parse
    fields: dict[str, Any] = {"value": (annotation, Field(alias=name))}
    holder = create_model(name, __base__=Input, **fields)
    return lambda value: dict(holder.parse({name: value}))["value"]


def _as_user_error(error: ValidationError) -> UserError:
    problem = error.errors(include_input=False, include_url=False)[0]
    field = ".".join(to_camel(str(part)) for part in problem["loc"]) or None
    message = problem["msg"].removeprefix("Value error, ")
    return InvalidInput(f"{field}: {message}" if field else message, field=field)
