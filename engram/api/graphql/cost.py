"""Estimates the work that an operation asks for, so that too much is refused before it runs."""

from dataclasses import dataclass
from typing import Any

from graphql import (
    FieldNode,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLSchema,
    OperationDefinitionNode,
    SelectionSetNode,
    get_named_type,
    get_nullable_type,
    type_from_ast,
    value_from_ast_untyped,
)

from engram.api.graphql.documents import Document, fragment_of, require_at_most
from engram.domain import limits

ROW_COST = 100
"""For each row of a page, which has to be found and loaded. A field costs 1."""

USUAL_LENGTH = 5
"""Of a list that takes no size. `Context` stops a request whose lists turn out far longer."""


@dataclass(frozen=True)
class Estimate:
    """Of an operation in a valid document."""

    schema: GraphQLSchema
    document: Document
    operation: OperationDefinitionNode
    variables: dict[str, Any]

    def require_within_limit(self) -> None:
        values = 0
        for declared in self.operation.variable_definitions or ():
            value = self.variables.get(declared.variable.name.value)
            values += _input_values(value, type_from_ast(self.schema, declared.type))
        require_at_most(limits.INPUT_VALUES, values, "input values")
        root = self.schema.get_root_type(self.operation.operation)
        cost = self._cost(self.operation.selection_set, root, None)
        require_at_most(limits.QUERY_COST, cost, "units of cost. Ask for fewer fields or rows")

    def _cost(self, selections: SelectionSetNode | None, parent: Any, page: int | None) -> int:
        total = 0
        for node in selections.selections if selections else ():
            if isinstance(node, FieldNode):
                total += self._field_cost(node, parent, page)
            elif fragment := fragment_of(node, self.document.fragments):
                condition = fragment.type_condition
                on = type_from_ast(self.schema, condition) if condition else parent
                total += self._cost(fragment.selection_set, on, page)
        return total

    def _field_cost(self, node: FieldNode, parent: Any, page: int | None) -> int:
        """A page's size is given to its list, or to the field that holds the list."""
        declared = self.schema.get_field(parent, node.name.value)
        if declared is None or node.selection_set is None:
            return 1
        item, size = get_named_type(declared.type), self._size_asked(node)
        if not isinstance(get_nullable_type(declared.type), GraphQLList):
            return 1 + self._cost(node.selection_set, item, size)
        each = self._cost(node.selection_set, item, None)
        if rows := size or page:
            return rows * (ROW_COST + each)
        return each * (len(self.schema.type_map) if parent.name == "__Schema" else USUAL_LENGTH)

    def _size_asked(self, node: FieldNode) -> int | None:
        for argument in node.arguments or ():
            if argument.name.value in ("first", "limit"):
                size = value_from_ast_untyped(argument.value, self._defaults() | self.variables)
                # A size past the limit gets a better message from its operation.
                return (
                    int(size)
                    if isinstance(size, int | float) and 0 < size <= limits.BATCH
                    else None
                )
        return None

    def _defaults(self) -> dict[str, Any]:
        return {
            declared.variable.name.value: value_from_ast_untyped(declared.default_value)
            for declared in self.operation.variable_definitions or ()
            if declared.default_value
        }


def _input_values(value: Any, declared: Any) -> int:
    """An input object counts for every field that it could have, since each is looked at."""
    declared = get_nullable_type(declared)
    if isinstance(declared, GraphQLList):
        items = value if isinstance(value, list) else [value]
        require_at_most(limits.INPUT_VALUES, len(items), "input values")
        return sum(_input_values(item, declared.of_type) for item in items)
    if isinstance(declared, GraphQLInputObjectType) and isinstance(value, dict):
        fields = declared.fields
        given = (name for name in value if name in fields)
        return len(fields) + sum(_input_values(value[name], fields[name].type) for name in given)
    return 1
