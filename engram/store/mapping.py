"""Maps records to the flat properties of nodes, as neomodel declarations describe them."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar

from neomodel import (
    BooleanProperty,
    DateTimeNeo4jFormatProperty,
    FloatProperty,
    IntegerProperty,
    StringProperty,
    StructuredNode,
    StructuredRel,
)
from neomodel.properties import Property
from pydantic.alias_generators import to_camel

from engram.domain.values import Record

R = TypeVar("R", bound=Record)

_PLAIN = {StringProperty, IntegerProperty, FloatProperty, BooleanProperty}
"""These are read as they are stored, since the record validates them anyway."""


class MomentProperty(DateTimeNeo4jFormatProperty):
    """Always `datetime.UTC`: Cypher holds equal instants in differently named zones unequal."""

    def deflate(self, value: datetime, rethrow: bool = False) -> Any:
        return value.astimezone(UTC)

    def inflate(self, value: Any, rethrow: bool = False) -> datetime:
        """Text is what `toString` makes of a time. The driver reads that many times faster."""
        if isinstance(value, str):
            return datetime.fromisoformat(value.partition("[")[0]).astimezone(UTC)
        moment: datetime = super().inflate(value)
        return moment.astimezone(UTC)


class _Column(NamedTuple):
    stored_name: str
    field: str
    subfield: str
    declaration: Property[Any]


def _name_in_camel_case(declared: type) -> None:
    for name, declaration in vars(declared).items():
        if isinstance(declaration, Property) and not declaration.db_property:
            declaration.db_property = to_camel(name.replace("__", "_"))


class Edge(StructuredRel):
    """Only declared: edges are drawn in Cypher."""

    def __init_subclass__(cls) -> None:
        _name_in_camel_case(cls)


class Node(StructuredNode):
    """`created_by__name` declares a record's `created_by.name`, stored as `createdByName`."""

    __abstract_node__ = True

    def __init_subclass__(cls) -> None:
        _name_in_camel_case(cls)

    @classmethod
    def store(cls, record: Record | None = None, /, **extra: Any) -> dict[str, Any]:
        """Every declared property, validated. An absent one is None, so `SET n +=` clears it."""
        values = (vars(record) if record else {}) | extra
        stored = {}
        for stored_name, field, subfield, declaration in cls._columns():
            value = values.get(field)
            if subfield and value is not None:
                value = getattr(value, subfield)
            if value is None and declaration.required:
                raise ValueError(f"{cls.__name__}.{stored_name} is required")
            stored[stored_name] = None if value is None else declaration.deflate(value)
        return stored

    @classmethod
    def load(cls, shape: type[R], stored: Mapping[str, Any], /, **extra: Any) -> R:
        values: dict[str, Any] = {}
        for stored_name, field, subfield, declaration in cls._columns():
            if (value := stored.get(stored_name)) is not None:
                parent = values.setdefault(field, {}) if subfield else values
                is_plain = type(declaration) in _PLAIN
                parent[subfield or field] = value if is_plain else declaration.inflate(value)
        return shape.model_validate(values | extra)

    @classmethod
    @cache
    def _columns(cls) -> list[_Column]:
        columns = []
        for name, declaration in cls.defined_properties(aliases=False, rels=False).items():
            field, _, subfield = ("id" if name == "uid" else name).partition("__")
            columns.append(_Column(declaration.db_property, field, subfield, declaration))
        return columns


class TenantNode(Node):
    """A node that belongs to one workspace."""

    __abstract_node__ = True

    workspace_id = StringProperty(required=True)


def id_property() -> StringProperty:
    """Declare it as `uid`: neomodel keeps the name `id` for itself."""
    return StringProperty(required=True, db_property="id")
