"""Holds every GraphQL operation to the limits, whichever transport it came by."""

from collections.abc import Iterator

from graphql import get_operation_ast
from strawberry.extensions import SchemaExtension

from engram.api.graphql import documents
from engram.api.graphql.cost import Estimate


class OperationLimits(SchemaExtension):
    def on_parse(self) -> Iterator[None]:
        context = self.execution_context
        self._document = documents.read(context.schema._schema, context.query or "")
        context.graphql_document = self._document.tree
        yield

    def on_validate(self) -> Iterator[None]:
        context, document = self.execution_context, self._document
        context.pre_execution_errors = document.errors
        operation = get_operation_ast(document.tree, context.operation_name)
        if operation and not document.errors:
            variables = context.variables or {}
            Estimate(context.schema._schema, document, operation, variables).require_within_limit()
        yield
