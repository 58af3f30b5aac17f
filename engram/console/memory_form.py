"""A memory as the fields of a form, and back."""

import csv
from typing import Any

from engram.console.page_request import PageRequest
from engram.domain.errors import InvalidInput, NotFound
from engram.domain.memories.drafts import MemoryDraft, MemoryEdit
from engram.domain.memories.memory import Memory, Written
from engram.service.memories import reading

_EDITABLE = ("title", "content", "kind", "weight", "enforcement", "validUntil", "tags", "entities")


def draft_from(request: PageRequest) -> MemoryDraft:
    fields = request.posted.filled(*_EDITABLE, "memoryClass", "sensitive", "propose")
    return MemoryDraft.parse({"content": ""} | _with_lists(fields, {}))


async def edit_from(request: PageRequest, id: str) -> MemoryEdit:
    """Only what the person changed, because a form can't hold every value exactly."""
    memory, posted = await memory_for(request, id), request.posted
    changed = {
        name: posted[name] or ("" if name in ("content", "kind", "tags", "entities") else None)
        for name in _EDITABLE
        if name in posted.sent and not posted.is_as_shown(name)
    }
    attached = {entity.name: entity.id for entity in memory.listed_entities}
    return MemoryEdit.parse(_with_lists(changed, attached))


async def memory_for(request: PageRequest, id: str) -> Memory:
    if memory := await reading.get(request.caller, id):
        return memory
    raise NotFound("There is no such memory. It may have been erased.")


def outcome(written: Written, success: str) -> str:
    proposal = written.memory.proposal
    notice = f"It waits for an admin's review. {proposal.reason}" if proposal else success
    secrets = ", ".join(written.redacted)
    return f"{notice} Secrets were taken out: {secrets}." if secrets else notice


def _with_lists(fields: dict[str, Any], entity_ids: dict[str, str]) -> dict[str, Any]:
    lists: dict[str, list[Any]] = {
        name: _items(fields[name], name) for name in fields.keys() & {"tags", "entities"}
    }
    if names := lists.get("entities"):
        lists["entities"] = [{"name": name, "id": entity_ids.get(name)} for name in names]
    return fields | lists


def _items(text: str, field: str) -> list[str]:
    """The reverse of `wording.listed`."""
    try:
        [items] = csv.reader([text.strip()], skipinitialspace=True, strict=True)
    except csv.Error:
        problem = 'put quotes around a whole name, with the comma right after: "Acme, Inc.", Oslo'
        raise InvalidInput(f"{field}: {problem}", field=field) from None
    return [item.strip() for item in items if item.strip()]
