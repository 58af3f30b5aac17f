"""An Engram export as an ordinary import: what is active in it, without authors or history."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from engram.domain.access.permissions import Member
from engram.domain.knowledge.entities import Attachment, Entity
from engram.domain.knowledge.facts import Cardinality, Concept
from engram.domain.knowledge.state import StateEntry
from engram.domain.memories.drafts import MemoryDraft
from engram.domain.memories.memory import Memory, Status
from engram.domain.portability import ExportedMemory
from engram.formats.export.file_format import read_file
from engram.formats.records import (
    Imported,
    ImportedEntity,
    ImportedFact,
    ImportedMemory,
    ImportedRelation,
    ImportedState,
    Item,
)
from engram.formats.source import SourceFile, attempt

_ENTITY_FIELDS = {"name", "type", "external_id", "properties", "description", "priority"}
_MEMORY_FIELDS = (MemoryDraft.model_fields.keys() & Memory.model_fields.keys()) - {
    "entities",
    "idempotency_key",
}


def read(source: SourceFile) -> Iterator[Item]:
    deque(read_file(source.path, source.options.passphrase), maxlen=0)  # Damage shows at the end.
    names: dict[str, str] = {}
    concepts: dict[tuple[str | None, str | None], Concept] = {}
    for number, _, record in read_file(source.path, source.options.passphrase):
        place = source.at(number)
        if isinstance(record, Member):
            names[record.principal.id] = record.principal.name
        elif isinstance(record, Concept):
            concepts[record.keyword, record.user] = record
        elif isinstance(record, Entity | StateEntry) and record.user:
            continue  # An import would make an end user's own the team's.
        elif isinstance(record, Entity):
            yield attempt(place, _entity, record)
        elif isinstance(record, StateEntry):
            yield attempt(place, _state, record, names.get(record.agent_id))
        elif type(record) is ExportedMemory and _is_importable(record):
            concept = concepts.get((record.concept, None))
            if own := concepts.get((record.concept, record.user)):
                concept = own.replace(description="") if own.user else own
            yield attempt(place, _memory, record, concept)


def _is_importable(memory: Memory) -> bool:
    """Turns, profiles and session contexts have operations of their own, with their own rules."""
    is_field = memory.slot is not None and memory.concept is None
    return memory.status is Status.ACTIVE and memory.turn_index is None and not is_field


def _entity(entity: Entity) -> Imported:
    fields = entity.model_dump(include={*_ENTITY_FIELDS, "created_at"})
    return ImportedEntity.parse({**fields, "aliases": [alias.name for alias in entity.aliases]})


def _state(entry: StateEntry, agent: str | None) -> Imported:
    fields = entry.model_dump(include={"key", "value", "sensitive", "updated_at"})
    return ImportedState.parse({**fields, "agent": agent})


def _memory(memory: Memory, concept: Concept | None) -> Imported:
    origin: dict[str, Any] = {
        "created_at": memory.created_at,
        "external_id": memory.external_id or memory.id,
    }
    if memory.by_user and memory.user:
        origin |= memory.model_dump(include={"by_user", "within"})
    subject = memory.subject
    if concept:
        fact = {
            "concept": concept.keyword,
            "description": concept.description,
            "multiple": concept.cardinality is Cardinality.MULTIPLE,
            "subject": subject and subject.name,
            "value": memory.content,
        }
        return ImportedFact.parse(fact | origin | memory.model_dump(include={"scope", "sensitive"}))
    origin["confidence"] = memory.base_confidence
    if memory.relation_type and subject and memory.object:
        relation = {
            "source": _reference(subject),
            "type": memory.relation_type,
            "target": _reference(memory.object),
            "properties": memory.metadata,
        }
        bounds = memory.model_dump(include={"scope", "valid_from", "valid_until"})
        return ImportedRelation.parse(relation | bounds | origin)
    listed = [_reference(entity) for entity in memory.listed_entities]
    # What comes before a line break stands for `within`.
    distinction = (memory.distinction or "").rpartition("\n")[2] or None
    fields = memory.model_dump(include=_MEMORY_FIELDS) | origin
    return ImportedMemory.parse(fields | {"entities": listed, "distinction": distinction})


def _reference(entity: Attachment) -> dict[str, Any]:
    return {"name": entity.name, "type": entity.type}
