"""The most that one value or request may hold. docs/limits.md lists these."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

CONTENT_CHARS = 20_000
TITLE_CHARS = 300
NAME_CHARS = 200
REASON_CHARS = 2_000
TAGS = 50
ENTITIES = 50
FILTER_VALUES = 100
JSON_BYTES = 65_536
JSON_DEPTH = 20
ALIASES = 50
CONCEPTS = 2_000
FACT_VALUES = 5_000
RECORD_FIELDS = 100
GRAPH_DEPTH = 10
GRAPH_MATCHES = 1_000
STATE_KEYS = 10_000
BATCH = 1_000
SYNC_RECORDS = 20_000
ORIGINS = 100
PAGE = 500
STEP = 100
"""How many items long work takes at a time, before others get their turn."""
TRANSACTION_CHARS = 1_000_000
"""A larger batch is stored in parts, because Neo4j holds a whole transaction in memory."""
LEARNED_TURNS = 100
WEBHOOKS = 20

BODY_BYTES = 32 * 2**20
EXPORT_BYTES = 16 * 2**30
ANONYMOUS_BODY_BYTES = 16 * 2**10
FORM_BYTES = 2**20
FORM_FIELDS = 1_000
UPLOAD_FIELDS = 50
MCP_BODY_BYTES = 4 * 2**20
MCP_JSON_MARKS = 100_000
SOCKET_MESSAGE_BYTES = 2**20
SOCKET_OPERATIONS = 20
JSON_MARKS = 1_000_000
DOCUMENT_CHARS = 1_000_000
DOCUMENT_TOKENS = 30_000
SELECTIONS = 2_000
REPEATS = 50
QUERY_DEPTH = 20
QUERY_ALIASES = 100
INPUT_VALUES = 250_000
QUERY_COST = 1_000_000
NESTED_OBJECTS = 50_000
NUMBERS_AN_OBJECT = 16
"""So many numbers of an embedding count as one nested object."""


def in_steps(items: list[T], size: int = STEP) -> Iterator[list[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def in_parts(items: Iterable[T], chars: Callable[[T], int]) -> Iterator[list[T]]:
    """Each fits one transaction."""
    part: list[T] = []
    total = 0
    for item in items:
        size = chars(item)
        if part and total + size > TRANSACTION_CHARS:
            yield part
            part, total = [], 0
        part.append(item)
        total += size
    if part:
        yield part
