"""Keyset pages."""

import base64
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar

from pydantic import Field, TypeAdapter
from pydantic_core import to_jsonable_python

from engram.domain import limits
from engram.domain.errors import InvalidInput

T = TypeVar("T")

DEFAULT_PAGE_SIZE = 50
PageSize = Annotated[int, Field(ge=0, le=limits.PAGE)]
# JSON spells a character of a name in up to 12 bytes, and Base64 adds a third.
Cursor = Annotated[str, Field(max_length=20 * limits.NAME_CHARS)]


@dataclass(frozen=True)
class PageEnd:
    has_next_page: bool
    end_cursor: str | None


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    end: PageEnd


def page_of(found: Sequence[T], size: int, position: Callable[[T], object]) -> Page[T]:
    """`found` holds up to one item more than `size`, which shows whether a next page exists."""
    items = list(found[:size])
    return Page(items, PageEnd(len(found) > size, _cursor(position(items[-1])) if items else None))


def _cursor(position: object) -> str:
    return base64.urlsafe_b64encode(json.dumps(to_jsonable_python(position)).encode()).decode()


def read_cursor(cursor: str | None, shape: TypeAdapter[T]) -> T | None:
    if cursor is None:
        return None
    try:
        return shape.validate_json(base64.urlsafe_b64decode(cursor))
    except ValueError:
        raise InvalidInput("after: not a cursor of this list", field="after") from None
