"""Short ways to declare described types, fields and mutations."""

import dataclasses
import inspect
from collections.abc import Awaitable, Callable
from enum import Enum
from functools import wraps
from typing import Any, Self, TypeVar, dataclass_transform, get_type_hints

import strawberry
from strawberry.types import get_object_definition

from engram.domain import errors
from engram.domain.access.permissions import PrincipalKind, Role
from engram.domain.errors import EngramError, ErrorCode
from engram.domain.knowledge.entities import Link
from engram.domain.memories.memory import (
    Adherence,
    Influence,
    MemoryClass,
    ProposalAction,
    ScopeType,
    Source,
    Status,
    Weight,
)
from engram.domain.pages import PageEnd
from engram.domain.review.policy import EntityTool, LearningMode

T = TypeVar("T")


def doc(description: str, **options: Any) -> Any:
    """A field that is read from the attribute of the same name."""
    return strawberry.field(description=description, **options)


def optional(description: str) -> Any:
    """An input field that may be left out."""
    return doc(description, default=strawberry.UNSET)


def result(description: str) -> Any:
    """A payload's field, which is null when the mutation is refused."""
    return doc(description, default=None)


@dataclass_transform(kw_only_default=True)
def object_type(cls: type[T]) -> type[T]:
    return strawberry.type(cls, description=_docstring(cls))


@dataclass_transform(kw_only_default=True)
def input_type(cls: type[T]) -> type[T]:
    return strawberry.input(cls, description=_docstring(cls))


def represents(domain_class: type, name: str | None = None) -> Callable[[type[T]], type[T]]:
    """Declare how a domain class appears, so that resolvers return and are annotated with it."""

    def declare(cls: type[T]) -> type[T]:
        strawberry.type(cls, name=name or domain_class.__name__, description=_docstring(cls))
        definition = get_object_definition(cls, strict=True)
        definition.origin = domain_class
        domain_class.__strawberry_definition__ = definition  # type: ignore[attr-defined]
        return cls

    return declare


def enums(*classes: type[Enum], **renamed: type[Enum]) -> None:
    for name, cls in ({cls.__name__: cls for cls in classes} | renamed).items():
        strawberry.enum(cls, name=name, description=_docstring(cls))


def field(resolver: Callable[..., Any]) -> Any:
    """A computed field or a query, described by its docstring."""
    return strawberry.field(resolver, description=_docstring(resolver))


def mutation(resolver: Callable[..., Awaitable["Payload"]]) -> Any:
    """A mutation whose caller's mistakes come back in its payload's `userErrors`."""
    payload = get_type_hints(resolver)["return"]

    @wraps(resolver)
    async def resolve(*positional: Any, **named: Any) -> Any:
        try:
            return await resolver(*positional, **named)
        except errors.UserError as error:
            return payload.from_error(error)

    return field(resolve)


def given(value: Any, *, keep_nulls: bool = False) -> Any:
    """An input as the plain data that an operation validates. Null means "left out" by default."""
    if isinstance(value, list):
        return [given(item) for item in value]
    if not dataclasses.is_dataclass(value):
        return value
    return {
        name: given(item)
        for name, item in vars(value).items()
        if item is not strawberry.UNSET and (keep_nulls or item is not None)
    }


def present(**arguments: Any) -> dict[str, Any]:
    """The arguments that are not null, so that an operation's own defaults apply to the rest."""
    return {name: given(value) for name, value in arguments.items() if value is not None}


def _docstring(declared: Any) -> str:
    return " ".join(inspect.cleandoc(declared.__doc__ or "").split())


# Here, because an enum must be declared before any module uses it in an annotation.
enums(ErrorCode, Role, PrincipalKind, LearningMode, EntityTool, MemoryClass, Weight, Source)
enums(ScopeType, ProposalAction, Influence, Adherence, MemoryStatus=Status, EntityLink=Link)


@object_type
class UserError:
    """A mistake that the caller can mend by changing the request."""

    code: ErrorCode = doc("The kind of mistake.")
    field: str | None = doc("The argument or input field at fault, as a dotted path.")
    message: str = doc("What is wrong, for a person to read.")


@object_type
class Payload:
    """The result of a mutation."""

    user_errors: list[UserError] = doc(
        "Why nothing changed. Empty on success.", default_factory=list
    )

    @classmethod
    def from_error(cls, error: EngramError) -> Self:
        return cls(
            user_errors=[UserError(code=error.code, field=error.field, message=error.message)]
        )


@represents(PageEnd, "PageInfo")
class PageInfoType:
    """Where a page ends."""

    has_next_page: bool = doc("Whether more items follow.")
    end_cursor: str | None = doc("Pass this as `after` to get the next page.")
