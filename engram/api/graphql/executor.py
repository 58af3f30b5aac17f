"""Answers a field that is only made of attributes without the machinery of resolvers.

Such fields are most of every answer, and the usual way takes five times as long over each.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

from graphql import (
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    get_nullable_type,
    is_leaf_type,
)
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter

Serialize = Callable[[Any], Any]
"""Of a value that is not null."""


class _Attribute(NamedTuple):
    name: str
    is_nullable: bool
    serialize: Serialize


class Executor(StrawberryGraphQLCoreExecutionContext):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # By a selection's identity. Holding the selection keeps another from getting its id.
        self._attributes: dict[int, tuple[Any, _Attribute | None]] = {}

    def execute_field(
        self, parent_type: GraphQLObjectType, source: Any, field_details_list: Any, *rest: Any
    ) -> Any:
        if attribute := self._attribute(parent_type, field_details_list):
            try:
                return _read(source, *attribute)
            except Exception:
                pass  # The usual way fails too, and reports it.
        return super().execute_field(parent_type, source, field_details_list, *rest)

    def _attribute(self, parent_type: GraphQLObjectType, selection: Any) -> _Attribute | None:
        """None if the field, or any that is selected below it, has a resolver."""
        if known := self._attributes.get(id(selection)):
            return known[1]
        attribute = None
        if basic := _basic_fields(parent_type).get(selection[0].node.name.value):
            name, is_nullable, kind = basic
            if serialize := self._serializer(kind, selection):
                attribute = _Attribute(name, is_nullable, serialize)
        self._attributes[id(selection)] = (selection, attribute)
        return attribute

    def _serializer(self, kind: Any, selection: Any) -> Serialize | None:
        if is_leaf_type(kind):
            return kind.coerce_output_value
        if isinstance(kind, GraphQLList) and isinstance(kind.of_type, GraphQLNonNull):
            each = self._serializer(kind.of_type.of_type, selection)
            return each and partial(_serialize_list, each)
        if isinstance(kind, GraphQLObjectType):
            selected = self.collect_subfields(kind, selection).grouped_field_set
            fields = {
                key: it for key, below in selected.items() if (it := self._attribute(kind, below))
            }
            return partial(_serialize_object, fields) if len(fields) == len(selected) else None
        return None


def _read(source: Any, name: str, is_nullable: bool, serialize: Serialize) -> Any:
    if (value := getattr(source, name)) is not None:
        return serialize(value)
    if is_nullable:
        return None
    raise ValueError


def _serialize_list(serialize: Serialize, items: Any) -> list[Any]:
    return list(map(serialize, items))


def _serialize_object(fields: dict[str, _Attribute], source: Any) -> dict[str, Any]:
    return {key: _read(source, *attribute) for key, attribute in fields.items()}


@cache
def _basic_fields(parent_type: GraphQLObjectType) -> dict[str, tuple[str, bool, Any]]:
    """Those without a resolver: each one's attribute, whether it may be null, and its type."""
    found = {}
    for name, field in parent_type.fields.items():
        declared = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
        if declared and declared.is_basic_field:
            kind = get_nullable_type(field.type)
            found[name] = (declared.python_name, kind is field.type, kind)
    return found
