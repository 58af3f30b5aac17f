"""Assembles the schema. `make schema` writes it to schema/engram.graphql."""

from typing import Any

import strawberry
from graphql import GraphQLError
from strawberry.extensions import ParserCache, ValidationCache
from strawberry.tools import merge_types
from strawberry.types import ExecutionContext

from engram.api.failures import public
from engram.api.graphql import (
    access_types,
    audit,
    consolidation,
    conversations,
    governance,
    learning,
    memories,
    prompts,
    recall,
    review,
    sign_in,
    undo,
)
from engram.domain.errors import EngramError, InvalidInput, RateLimited

SUBJECTS = (
    access_types,
    governance,
    memories,
    review,
    recall,
    prompts,
    consolidation,
    learning,
    conversations,
    audit,
    undo,
    sign_in,
)


class Schema(strawberry.Schema):
    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        """Give every error a code, and mask those that are not known to be safe."""
        for error in errors:
            cause = error.original_error
            is_from_resolver = isinstance(cause, EngramError) or error.path is not None
            shown = public(cause or error) if is_from_resolver else InvalidInput(error.message)
            error.message = shown.message
            error.extensions = _extensions(shown)


def _extensions(error: EngramError) -> dict[str, Any]:
    extensions: dict[str, Any] = {"code": error.code.value, "retryable": error.retryable}
    if error.field:
        extensions["field"] = error.field
    if isinstance(error, RateLimited):
        extensions["retryAfter"] = error.retry_after
    return extensions


def _root(name: str) -> type:
    return merge_types(name, tuple(getattr(s, name) for s in SUBJECTS if hasattr(s, name)))


schema = Schema(
    query=_root("Query"),
    mutation=_root("Mutation"),
    extensions=[ParserCache, ValidationCache],
)
