"""Reads and writes of `AgentMemory` nodes."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple, Self

from engram.domain.audit.change_log import Touch
from engram.domain.knowledge.entities import edge_type
from engram.domain.memories.memory import Memory, Status
from engram.domain.recall.terms import index_terms, workspace_token
from engram.domain.values import canonical_json
from engram.long_texts import work_on
from engram.store import audiences
from engram.store.database import Graph, Row
from engram.store.nodes import AgentMemory

SEALED_PLACEHOLDER = "[encrypted]"
_SEALED_FIELDS = {"title", "content", "metadata", "salt"}
_CAPTION_CHARS = 80
_COMPARED_STATUSES = (Status.ACTIVE, Status.PROPOSED, Status.REJECTED)
_SEARCH_PROPERTIES = {"embedding", "terms", "contextTerms", "workspaceToken"}
# Recalls count these without the workspace's lock, so a write must not put back older values.
_ACCESS_PROPERTIES = {"accessCount", "lastAccessedAt"}
_TIMES_AS_TEXT = ("createdAt", "updatedAt", "evidenceAt", "datedAt", "occurredAt")
_COUNTERS = (
    "id",
    "baseConfidence",
    "evidenceAt",
    "citationCount",
    "citationScore",
    "violationCount",
)


class Indexed(NamedTuple):
    """A memory to store. With a vector its text is indexed afresh; without, the index stays."""

    memory: Memory
    vector: Sequence[float] | None = None
    search_context: str | None = None
    """More words to find it by. None keeps those that it has."""


class Likeness(NamedTuple):
    """What finds the stored memories that new ones could repeat or replace."""

    ids: Set[str]
    idempotency_keys: Set[str]
    fingerprints: Set[str]
    slots: Set[str]

    @classmethod
    def of(cls, graph: Graph, memories: Sequence[Memory]) -> Self:
        return cls(
            {memory.supersedes_id for memory in memories if memory.supersedes_id},
            {memory.idempotency_key for memory in memories if memory.idempotency_key},
            {
                graph.keyring.digest(duplicate_key, blind=memory.sensitive)
                for memory in memories
                for duplicate_key in (memory.duplicate_key, *memory.rejection_keys)
            },
            {memory.slot for memory in memories if memory.slot},
        )

    @staticmethod
    def keys_to(graph: Graph, stored: Iterable[Memory]) -> set[str]:
        """One whose `keys` hold any of these would find one of those memories."""
        keys = ((m.id, m.idempotency_key, _fingerprint(graph, m), m.slot) for m in stored)
        return {key for its in keys for key in its if key}

    @property
    def keys(self) -> set[str]:
        return set[str]().union(*self)

    def asked_by(self, user: str | None) -> dict[str, Any]:
        names = ("ids", "idempotencyKeys", "fingerprints", "slots")
        return dict(zip(names, map(list, self), strict=True)) | audiences.of_asker(user)


def load(graph: Graph, stored: Mapping[str, Any]) -> Memory:
    """Read what the `memories.fields` fragment returns."""
    if graph.user is not None and stored["audience"] not in audiences.open_to(graph.user):
        raise RuntimeError("A query lacks its condition from visible.cypher.")
    sealed = stored.get("sealed")
    opened = graph.keyring.open(sealed, owner=stored["id"]) if sealed else {}
    return AgentMemory.load(Memory, stored, entities=stored["entities"], **opened)


def load_all(graph: Graph, rows: Iterable[Row]) -> list[Memory]:
    return [load(graph, row["memory"]) for row in rows]


async def get(graph: Graph, ids: Iterable[str]) -> dict[str, Memory]:
    [row] = await graph.run("memories.get", ids=list(dict.fromkeys(ids)))
    return {stored["id"]: load(graph, stored) for stored in row["memories"]}


async def related_to(graph: Graph, memories: Sequence[Memory]) -> list[Memory]:
    """The stored memories that these could repeat or replace, or that were rejected before."""
    likeness = await work_on((m.content for m in memories), lambda: Likeness.of(graph, memories))
    rows = await graph.run("memories.related_to", asked=likeness.asked_by(graph.user))
    return load_all(graph, rows)


async def in_slots(graph: Graph, prefix: str) -> list[Memory]:
    """The holders of all slots that begin with `prefix`."""
    return load_all(graph, await graph.run("memories.in_slots", prefix=prefix))


async def proposals_for(graph: Graph, id: str) -> list[Memory]:
    return load_all(graph, await graph.run("memories.proposals_for", id=id))


async def insert(graph: Graph, items: Sequence[Indexed]) -> None:
    await graph.run("memories.insert", rows=await rows_of(graph, items, unchanged=set()))


async def revise(graph: Graph, items: Sequence[Indexed]) -> None:
    """Store new versions, and keep the earlier ones as revisions."""
    kept = _ACCESS_PROPERTIES | _SEARCH_PROPERTIES
    await graph.run("memories.revise", rows=await rows_of(graph, items, unchanged=kept))
    await graph.run("memories.link_replacements", ids=[item.memory.id for item in items])


async def set_counters(graph: Graph, memories: Iterable[Memory]) -> None:
    """Store confidence and citation counts, which change without a new version."""
    stored = (properties(graph, memory) for memory in memories)
    rows = [{name: values[name] for name in _COUNTERS} for values in stored]
    await graph.run("memories.set_counters", rows=rows)


def properties(graph: Graph, memory: Memory) -> dict[str, Any]:
    """A memory's node, without its vector and terms."""
    fingerprint = _fingerprint(graph, memory)
    sealed = None
    if memory.sensitive:
        sealed = graph.keyring.seal(memory.model_dump(include=_SEALED_FIELDS), owner=memory.id)
        memory = memory.replace(title=None, content=SEALED_PLACEHOLDER, metadata={}, salt=None)
    return AgentMemory.store(
        memory,
        workspace_id=graph.workspace_id,
        sealed=sealed,
        name=_caption(memory),
        fingerprint=fingerprint,
        scope_key=memory.scope.key,
        audience=audiences.of_memory(memory),
        dated_at=memory.occurred_at or memory.created_at,
        origins=[origin.model_dump(exclude_defaults=True) for origin in memory.origins] or None,
        origin_sources=[origin.source for origin in memory.origins if origin.source] or None,
        metadata_pairs=metadata_pairs(memory.metadata) or None,
        citation_score=memory.citation_score or None,  # Keeps the uncited out of that index.
    )


def metadata_pairs(metadata: Mapping[str, Any]) -> list[str]:
    """Properties can't be maps, so a filter looks for a digest of each key with its value."""
    pairs = (canonical_json(pair).encode() for pair in metadata.items())
    return [hashlib.sha256(pair).hexdigest()[:24] for pair in pairs]


async def rows_of(
    graph: Graph, items: Sequence[Indexed], *, unchanged: set[str]
) -> list[dict[str, Any]]:
    texts = (item.memory.content for item in items)
    return await work_on(texts, lambda: [_row_of(graph, item, unchanged) for item in items])


def _row_of(graph: Graph, item: Indexed, unchanged: set[str]) -> dict[str, Any]:
    memory = item.memory
    stored = properties(graph, memory)
    values = {name: value for name, value in stored.items() if name not in unchanged}
    if not unchanged:  # A new node has nothing to clear.
        values = {name: value for name, value in values.items() if value is not None}
    values |= {name: values[name].isoformat() for name in _TIMES_AS_TEXT if values.get(name)}
    if item.vector is not None:
        values["terms"] = index_terms(memory.text)
        values["workspaceToken"] = workspace_token(graph.workspace_id)
    if item.search_context is not None and not memory.sensitive:
        values["contextTerms"] = index_terms(item.search_context) or None
    return {
        "properties": values,
        "vector": item.vector,
        "links": [
            {"id": e.id, "type": str(e.link), "position": position, "inferred": e.inferred}
            for position, e in enumerate(memory.entities)
        ],
        "relationEdge": relation_edge(memory),
        "firstTouch": str(first_touch(memory)),
    }


def first_touch(memory: Memory) -> Touch:
    return Touch.PROPOSED if memory.status is Status.PROPOSED else Touch.CREATED


def _fingerprint(graph: Graph, memory: Memory) -> str | None:
    if memory.status not in _COMPARED_STATUSES:
        return None
    key = memory.rejection_key if memory.status is Status.REJECTED else memory.duplicate_key
    return graph.keyring.digest(key, blind=memory.sensitive)


def _caption(memory: Memory) -> str:
    text = f"{memory.title}: {memory.content}" if memory.title else memory.content
    return text if len(text) <= _CAPTION_CHARS else text[:_CAPTION_CHARS].rsplit(" ", 1)[0] + "…"


def relation_edge(memory: Memory) -> str | None:
    if memory.relation_type is None or memory.status is not Status.ACTIVE:
        return None
    return edge_type(memory.relation_type)
