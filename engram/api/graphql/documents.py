"""Parses and validates GraphQL documents of a bounded size, and remembers the usual ones."""

import threading
from collections import Counter
from dataclasses import dataclass

from cachetools import LRUCache, cached
from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    GraphQLSchema,
    GraphQLSyntaxError,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionNode,
    SelectionSetNode,
    parse,
    specified_rules,
)
from strawberry.schema.schema import validate_document

from engram.domain import limits
from engram.domain.errors import LimitExceeded

CACHED_CHARS = 250_000
"""The cache is bounded by text and not by count, since a tree takes up to 300 times its text."""


@dataclass(frozen=True)
class Document:
    text: str
    tree: DocumentNode
    fragments: dict[str, FragmentDefinitionNode]
    errors: list[GraphQLError]


@cached(LRUCache(CACHED_CHARS, getsizeof=lambda read: len(read.text)), lock=threading.Lock())
def read(schema: GraphQLSchema, text: str) -> Document:
    require_at_most(limits.DOCUMENT_CHARS, len(text), "characters")
    try:
        tree = parse(text, max_tokens=limits.DOCUMENT_TOKENS)
        fragments = {d.name.value: d for d in tree.definitions if type(d) is FragmentDefinitionNode}
        _check_shape(tree, fragments)
        errors = validate_document(schema, tree, tuple(specified_rules))
    except RecursionError:
        raise LimitExceeded("The document nests too deeply, or a fragment uses itself.") from None
    except GraphQLSyntaxError as error:
        if "Parsing aborted" in error.message:
            raise LimitExceeded(error.description) from None
        raise
    return Document(text, tree, fragments, errors)


def require_at_most(limit: int, found: int, what: str) -> None:
    if found > limit:
        raise LimitExceeded(f"The request has more than {limit:,} {what}.")


def _check_shape(tree: DocumentNode, fragments: dict[str, FragmentDefinitionNode]) -> None:
    """Comes before validation, which compares each field with all others that share its path."""
    selections = aliases = 0
    paths: Counter[tuple[object, ...]] = Counter()
    spread: set[int] = set()

    def walk(selection_set: SelectionSetNode | None, path: tuple[object, ...]) -> None:
        nonlocal selections, aliases
        for node in selection_set.selections if selection_set else ():
            selections += 1
            require_at_most(limits.SELECTIONS, selections, "selections, with fragments spread")
            if isinstance(node, FieldNode):
                below = (*path, (node.alias or node.name).value)
                aliases += node.alias is not None
                paths[below] += 1
                require_at_most(limits.QUERY_ALIASES, aliases, "aliases")
                require_at_most(limits.QUERY_DEPTH, len(path), "levels of fields")
                require_at_most(limits.REPEATS, paths[below], "repeats of one field")
                walk(node.selection_set, below)
            elif fragment := fragment_of(node, fragments):
                spread.add(id(fragment))
                walk(fragment.selection_set, path)

    for kind in (OperationDefinitionNode, FragmentDefinitionNode):
        for definition in tree.definitions:
            if isinstance(definition, kind) and id(definition) not in spread:
                walk(definition.selection_set, (id(definition),))


def fragment_of(
    node: SelectionNode, fragments: dict[str, FragmentDefinitionNode]
) -> FragmentDefinitionNode | InlineFragmentNode | None:
    if isinstance(node, FragmentSpreadNode):
        return fragments.get(node.name.value)
    return node if isinstance(node, InlineFragmentNode) else None
