"""Assembles the schema. `make schema` writes it to schema/engram.graphql."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

import strawberry
from graphql import GraphQLError
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.tools import merge_types
from strawberry.types import ExecutionContext
from strawberry.types.execution import PreExecutionError
from strawberry.types.graphql import OperationType

from engram.api.failures import public
from engram.api.graphql import overview, webhooks
from engram.api.graphql.access import end_users, sign_in, workspaces
from engram.api.graphql.access import types as access_types
from engram.api.graphql.audit import chain, feed
from engram.api.graphql.executor import Executor
from engram.api.graphql.knowledge import entities, facts, profiles, relations, state
from engram.api.graphql.learning import conversations, extraction
from engram.api.graphql.memories import memories
from engram.api.graphql.operation_limits import OperationLimits
from engram.api.graphql.recall import context, search
from engram.api.graphql.review import approval, consolidation, undo
from engram.domain.errors import EngramError, InvalidInput, RateLimited

SUBJECTS = (
    access_types,
    workspaces,
    memories,
    approval,
    search,
    context,
    entities,
    relations,
    facts,
    profiles,
    state,
    consolidation,
    extraction,
    conversations,
    feed,
    chain,
    undo,
    overview,
    sign_in,
    end_users,
    webhooks,
)


class Schema(strawberry.Schema):
    def process_errors(
        self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None
    ) -> None:
        """Give every error a code, and mask those that are not known to be safe."""
        for error in errors:
            shown = public(_cause(error))
            error.message = shown.message
            error.extensions = _extensions(shown)

    async def execute(self, query: str | None, *given: Any, **options: Any) -> Any:
        options["allowed_operation_types"] = {OperationType.QUERY, OperationType.MUTATION}
        try:
            return await super().execute(query, *given, **options)
        except InvalidOperationTypeError:
            error = InvalidInput("A subscription needs a WebSocket, with graphql-transport-ws.")
            return PreExecutionError(data=None, errors=[as_graphql_error(error)])

    async def stream(self, query: str | None, **options: Any) -> Any:  # type: ignore[override]
        """Run an operation of the `Socket` that is given as its context."""
        stream = super().stream

        async def results() -> AsyncGenerator[Any, None]:
            try:
                options["context_value"] = await options["context_value"].sign_in()
                async with aclosing(await stream(query, **options)) as source:
                    async for result in source:
                        yield result
            except Exception as error:
                yield PreExecutionError(data=None, errors=[as_graphql_error(error)])

        return results()


def as_graphql_error(error: Exception) -> GraphQLError:
    shown = public(_cause(error) if isinstance(error, GraphQLError) else error)
    return GraphQLError(shown.message, extensions=_extensions(shown))


def _cause(error: GraphQLError) -> Exception:
    """What failed, or else what is wrong with the document or its variables."""
    cause = error.original_error
    if isinstance(cause, EngramError) or error.path is not None:
        return cause or error
    if cause is None or error.nodes or isinstance(cause, CannotGetOperationTypeError):
        return InvalidInput(error.message)
    return cause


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
    subscription=_root("Subscription"),
    extensions=[OperationLimits],
    execution_context_class=Executor,
)
